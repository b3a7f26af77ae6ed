"""How far a network's outputs are from the float model's, and how often each picks the right class."""

import math
from dataclasses import dataclass, field

import numpy as np

from squash_model.errors import SquashError
from squash_model.model import Model
from squash_model.network.evaluate import evaluate
from squash_model.ops.argmax import ArgMax
from squash_model.quantise import Quantised
from squash_tb.scoreboard import Scoreboard

from .batches import batch_size

_MOST_VALUES = 1 << 20  # of one output, roughly


@dataclass
class Accuracy(Scoreboard):
    """The scoreboard, with RMS errors and the classes that the network and the float model choose."""

    images: int = 0
    squared_error: float = 0.0
    squared_truth: float = 0.0
    squared_variation: float = 0.0  # of the truth about each output's own mean
    mean_truth: np.ndarray | float = 0.0
    class_count: int = 0
    changed: int | None = None  # values that differ, if they are an ArgMax's classes
    classes: dict[str, list[np.ndarray]] = field(default_factory=lambda: {"rtl": [], "float": []})

    def score(self, quantised: Quantised, values: np.ndarray, truth: np.ndarray, classifies: bool) -> None:
        """Add a batch of a network's outputs, as values or as classes, whichever they are."""
        self.measure(values, truth)
        if _chosen_among(quantised):
            self.changed = (self.changed or 0) + int(np.count_nonzero(values != truth))
            if classifies:
                self.class_count = class_count(quantised)
                self.classes["rtl"].append(values.ravel().astype(np.int64))
                self.classes["float"].append(truth.ravel().astype(np.int64))
        elif classifies:
            self.classify(values, truth, _threshold(quantised))

    def measure(self, values: np.ndarray, truth: np.ndarray) -> None:
        truth = truth.astype(np.float64)
        if not np.isfinite(truth).all():
            raise SquashError("the float model gives NaN or infinite values on these inputs")
        super().measure(values, truth)
        self.squared_error += float(np.square(values - truth).sum())
        self.squared_truth += float(np.square(truth).sum())
        # Chan's update, which stays exact for outputs that vary little about a large mean.
        mean, share = truth.mean(0), len(truth) / (self.images + len(truth))
        self.squared_variation += float(np.square(truth - mean).sum())
        self.squared_variation += float(np.square(mean - self.mean_truth).sum()) * self.images * share
        self.mean_truth = self.mean_truth + (mean - self.mean_truth) * share
        self.images += len(truth)

    def classify(self, values: np.ndarray, truth: np.ndarray, threshold: float = 0.0) -> None:
        """The class is the greatest output's place, or whether a lone output is over the threshold."""
        for name, outputs in (("rtl", values), ("float", truth)):
            rows = outputs.reshape(len(outputs), -1)
            self.classes[name].append(rows.argmax(1) if rows.shape[1] > 1 else (rows[:, 0] > threshold) * 1)
            self.class_count = max(rows.shape[1], 2)

    def predicted(self, by: str = "rtl") -> np.ndarray | None:
        return np.concatenate(self.classes[by]) if self.classes[by] else None

    @property
    def rms_error(self) -> float:
        return math.sqrt(self.squared_error / self.values)

    @property
    def rms_truth(self) -> float:
        return math.sqrt(self.squared_truth / self.values)

    @property
    def variation(self) -> float:
        """The RMS by which the float outputs differ from image to image."""
        return math.sqrt(self.squared_variation / self.values)


def class_count(quantised: Quantised) -> int:
    """How many classes the output could tell apart: 0 for a map, and 2 for a lone value."""
    shape = quantised.output.tensor_shape
    size = math.prod(shape)
    if choices := _chosen_among(quantised):
        return choices if size == 1 else 0
    return max(size, 2) if max(shape, default=1) == size else 0


def _chosen_among(quantised: Quantised) -> int:
    """The channels among which a final ArgMax chooses, or 0 if there is none."""
    network = quantised.network
    return next(
        (network.sources(node)[0].channels for node in network.nodes if isinstance(node.op, ArgMax)), 0
    )


def _threshold(quantised: Quantised) -> float:
    """Where a lone output parts its classes: at 1/2 if it cannot be negative, as a probability, or else 0."""
    network = quantised.network
    codes = network.maps[-1].format
    ends = np.array([codes.min, codes.max]) * network.output_scale + network.output_offset
    return 0.5 if ends.min() > -0.25 else 0.0


def model_accuracy(model: Model, quantised: Quantised, images: np.ndarray) -> Accuracy:
    """The bit-exact model against the float one. A very large output is sampled evenly."""
    accuracy, network = Accuracy(), quantised.network
    size, stride = batch_size(network.input, network.maps[-1]), network.maps[-1].size // _MOST_VALUES | 1
    for start in range(0, len(images), size):
        batch = images[start : start + size]
        values = quantised.decode(evaluate(network, quantised.encode(batch)))
        truth = model.run(quantised.to_floats(batch))
        values, truth = (each.reshape(len(batch), -1)[:, ::stride] for each in (values, truth))
        accuracy.score(quantised, values, truth, classifies=class_count(quantised) > 0)
    return accuracy
