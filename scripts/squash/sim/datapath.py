"""sq_cnn3 on real images, against the bit-exact model and against floating point."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from squash_model.graph import Graph
from squash_model.images import Images, open_images
from squash_model.model import Model
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.plan import cnn3
from squash_model.quantise import Quantised, quantise
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS
from squash_tb.options import Options

from .. import batches
from ..report import Result
from ..scores import SHOWN_IMAGES, Scores
from .unrounded import Unrounded

SMALL_CHANNELS = (4, 4, 4)
LISTED_IMAGES = 10_000  # whose classes go into the JSON


@dataclass(frozen=True)
class Job:
    """A stored network of sq_cnn3's shape, and the images to put through it."""

    model: Model
    quantised: Quantised
    head: Graph  # what the RTL computes
    tail: Graph | None  # the classifier, in numpy; a narrowed head has none
    images: Images
    first: int

    @classmethod
    def open(
        cls,
        file: Path,
        images: Path | str,
        labels: str | None,
        fit: str,
        first: int,
        limit: int | None,
        small: bool,
    ) -> Job:
        model = load_model(file)
        quantised = quantise(model, None)
        head, tail = cnn3.split(quantised.network)
        found = open_images(images, model.input_shape, fit, labels, model.input_layout, classes=model.classes)
        chosen = batches.choose(found, first, limit)
        if small:
            narrow = cnn3.narrowed(head, (head.input.channels, *SMALL_CHANNELS))
            return cls(model, quantised, narrow, None, chosen, first)
        return cls(model, quantised, head, tail, chosen, first)


def simulate_datapath(
    job: Job, options: Options, report: Result, cluster: str | None = None
) -> dict[str, Any]:
    """The figures for the table. Feature maps and the confusion matrix go into `report`."""
    head, quantised, images = job.head, job.quantised, job.images
    datapath, options = Datapath.of_cnn3(head), replace(options, label="cnn3")
    channels = [each.channels for each in head.maps[::4]]
    whole = [each.channels for each in cnn3.split(quantised.network)[0].maps[4::4]]
    in_float = Unrounded(job.model, channels[1:], whole)

    scores = Scores()
    for batch in batches.simulate(
        datapath, images, quantised.encode, options, RANDOM_STALLS, job.first, cluster
    ):
        expected = evaluate(head, quantised.encode(batch.pixels))
        scores.compare(expected, batch.codes, batch.options, first=batch.first)
        features, outputs = in_float.run(quantised.to_floats(batch.pixels))
        scores.measure(batch.codes * head.output_scale, features)
        if job.tail and job.tail.ops:
            legal = batch.codes.clip(job.tail.input.format.min, job.tail.input.format.max)
            scores.classify(quantised.decode(evaluate(job.tail, legal)), outputs)

    shown = quantised.encode(images.take(range(min(len(images), SHOWN_IMAGES))))
    classes = job.model.classes or images.class_names
    scores.illustrate(report, head, images, shown, classes)
    named = scores.named(classes, LISTED_IMAGES)
    return {
        "shape": f"{head.input.rows}x{head.input.columns}",
        "channels": channels,
        **scores.summary(images.labels),
        "clocks_per_frame": batches.measure_rate(datapath, shown[0], head.input.pixels, options),
        "predictions": [{"image": images.names[n], "class": name} for n, name in enumerate(named)],
        "failure": scores.failure,
    }
