"""A bounded, fair sample of however many calibration images there are."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import SquashError
from ..model import Model
from ..ops.conv import Conv

_MOST_IMAGES = 1024
_FEWEST_IMAGES = 4
_HELD_VALUES = 1 << 25  # activations, over all the layers and images


@dataclass(frozen=True, eq=False)
class Sample:
    images: np.ndarray  # [n, rows, columns, channels]
    low: np.ndarray  # each cell's range over all the images, sampled or not
    high: np.ndarray
    count: int  # of all the images

    @property
    def is_float(self) -> bool:
        return self.images.dtype.kind == "f"


def calibration_size(model: Model) -> int:
    """The most calibration images that quantise uses for this model."""
    graph = model.graph
    layer_inputs = [graph.sources(node)[0] for node in graph.nodes if isinstance(node.op, Conv)]
    values = sum(each.size for each in (graph.input, *layer_inputs, graph.maps[-1]))
    return max(_FEWEST_IMAGES, min(_MOST_IMAGES, _HELD_VALUES // values))


def check_values(images: np.ndarray) -> None:
    if images.dtype.kind not in "iuf":
        raise SquashError(f"images must hold integers or floats, not {images.dtype}")
    if images.dtype.kind == "f" and not np.isfinite(images).all():
        raise SquashError("an image holds NaN or an infinite value")


def draw(model: Model, batches: Iterable[np.ndarray]) -> Sample:
    """Each image draws a seeded lot and the lowest lots stay, so neither order nor batch size favours any."""
    size, rng = calibration_size(model), np.random.default_rng(0)
    kept: np.ndarray | None = None
    lots, count = np.full(size, np.inf), 0
    for batch in map(np.asarray, [batches] if isinstance(batches, np.ndarray) else batches):
        if batch.shape[1:] != model.input_shape:
            raise SquashError(f"the model takes images of shape {model.input_shape}, not {batch.shape[1:]}")
        check_values(batch)
        if not len(batch):
            continue
        is_float = batch.dtype.kind == "f"
        if kept is None:
            kept = np.empty((size, *model.input_shape), np.float32 if is_float else batch.dtype)
            low = high = batch[0]
        if (kept.dtype.kind == "f") != is_float:
            raise SquashError("the calibration images mix integer pixels and floats")
        if not is_float:
            kept = kept.astype(np.result_type(kept, batch), copy=False)
        low, high, count = np.minimum(low, batch.min(0)), np.maximum(high, batch.max(0)), count + len(batch)
        drawn = rng.random(len(batch))
        winners = np.argsort(np.concatenate([lots, drawn]), kind="stable")[:size]
        arrivals, slots = winners[winners >= size] - size, np.setdiff1d(np.arange(size), winners)
        kept[slots], lots[slots] = batch[arrivals], drawn[arrivals]
    if kept is None:
        raise SquashError("there are no calibration images")
    return Sample(kept[np.argsort(lots)[: min(count, size)]], low, high, count)
