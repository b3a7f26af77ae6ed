"""`squash run` and `squash verify`: images through a compiled design."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from squash_model.errors import SquashError
from squash_model.images import Images, open_images
from squash_model.network.evaluate import evaluate
from squash_tb.harness import RANDOM_STALLS
from squash_tb.options import SIMULATORS, Options

from . import batches, measured
from .design import Design
from .report import Result, write_report
from .scores import SHOWN_IMAGES, Scores, summary_rows

ENGINES = ("model", *SIMULATORS)
RATE_TOLERANCE = 0.05
ImageSource = Path | str | np.ndarray


def open_for(design: Design, images: ImageSource, fit: str, labels: Path | str | None = None) -> Images:
    shape, classes = design.quantised.network.input.shape, design.manifest["classes"]
    return open_images(images, shape, fit, labels, design.input_layout, classes=classes)


def outputs(design: Design, images: Images, engine: str, cluster: str | None = None) -> Iterator[np.ndarray]:
    """Float outputs in the ONNX output's layout, a batch at a time."""
    if engine not in ENGINES:
        raise SquashError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
    quantised = design.quantised
    if engine == "model":
        pixels = images.batches(batches.batch_size(quantised.network.input, quantised.network.maps[-1]))
        codes = (evaluate(quantised.network, quantised.encode(batch)) for batch in pixels)
    else:
        runs = batches.simulate(design.datapath, images, quantised.encode, Options(engine), cluster=cluster)
        codes = (batch.codes for batch in runs)
    return map(quantised.decode, codes)


def run(
    design: Design | Path | str,
    images: ImageSource,
    engine: str = "model",
    *,
    fit: str = "resize",
    cluster: str | None = None,
) -> np.ndarray:
    """The design's float outputs, in the ONNX output's layout. Every engine gives the same bits."""
    design = design if isinstance(design, Design) else Design.open(design)
    return np.concatenate(list(outputs(design, open_for(design, images, fit), engine, cluster)))


def verify(
    design: Design | Path | str,
    images: ImageSource,
    labels: Path | str | None = None,
    *,
    simulator: str = "verilator",
    fit: str = "resize",
    first: int = 0,
    limit: int | None = None,
    seed: int = 1,
    waves: bool = False,
    out: Path | str | None = None,
    cluster: str | None = None,
) -> dict[str, Any]:
    """The RTL against the model under random stalls, and both against the float network.

    It passes if no bit differs and the rate is the planned one. The HTML report and any waves go into `out`.
    """
    design = design if isinstance(design, Design) else Design.open(design)
    chosen = batches.choose(open_for(design, images, fit, labels), first, limit)
    quantised, float_model, datapath = design.quantised, design.float_model, design.datapath
    shape = quantised.output.tensor_shape
    classifies = max(shape) == np.prod(shape) > 1
    if (
        chosen.labels is not None
        and labels is not None
        and not (classifies and chosen.labels.max() < max(shape))
    ):
        raise SquashError(
            f"the labels run up to {chosen.labels.max()}, but the network's output has shape {shape}"
        )

    source = "IMAGES" if isinstance(images, np.ndarray) else os.fspath(images)
    words = [
        "squash",
        "verify",
        os.fspath(design.folder),
        "--images",
        source,
        "--fit",
        fit,
        "--sim",
        simulator,
    ]
    replay = f"{shlex.join(words)} --seed {seed} --first {{first}} --limit {{limit}} --waves"
    options = Options(simulator, waves, seed=seed, out=Path(out or "build/verify"), replay=replay)

    scores = Scores()
    for batch in batches.simulate(datapath, chosen, quantised.encode, options, RANDOM_STALLS, first, cluster):
        expected = evaluate(quantised.network, quantised.encode(batch.pixels))
        scores.compare(expected, batch.codes, batch.options, first=batch.first)
        values, truth = quantised.decode(batch.codes), float_model.run(quantised.to_floats(batch.pixels))
        scores.measure(values, truth)
        if classifies:
            scores.classify(values, truth)
    shown = quantised.encode(
        chosen.take(range(min(len(chosen), SHOWN_IMAGES, batches.batch_size(datapath.source))))
    )
    clocks, planned = batches.measure_rate(datapath, shown[0], options), design.manifest["clocks_per_frame"]

    figures = {
        **scores.summary(chosen.labels),
        "clocks_per_frame": clocks,
        "planned_clocks_per_frame": planned,
    }
    slow = f"{clocks:g} clocks a frame, where {planned} were planned"
    failure = scores.failure or (slow if clocks > planned * (1 + RATE_TOLERANCE) else None)
    result = {"passed": failure is None, "failure": failure, "simulator": simulator, "seed": seed, **figures}
    result["notes"] = [chosen.note] * bool(chosen.note)
    if out is not None:
        earlier_runs = measured.sections(design)
        report: Result = {
            "title": f"squash verify {design.folder}",
            "checks": [
                {
                    "name": "The RTL equals the model",
                    "passed": not scores.failure,
                    "detail": scores.failure or "",
                },
                {"name": "The RTL keeps the planned rate", "passed": failure != slow, "detail": slow},
            ],
            "facts": {"simulator": simulator, "seed": seed},
            "notes": result["notes"] + design.manifest["notes"],
            "tables": [
                {"title": "Result", "rows": summary_rows(figures)},
                {"title": "Layers", "rows": quantised.layers},
            ],
            "area": earlier_runs["area"],
            "coverage": earlier_runs["coverage"],
        }
        scores.illustrate(
            report, quantised.network, chosen, shown, design.manifest["classes"] or chosen.class_names
        )
        write_report(report, Path(out) / "report.html")
    return result
