"""Calibration's first half: samples of what the float network computes on the images."""

from dataclasses import dataclass

import numpy as np

from ..errors import SquashError
from ..graph import Graph, Map
from ..network.evaluate import in_groups
from ..ops.argmax import ArgMax
from ..ops.conv import Conv

_MOST_WINDOWS = 1 << 14
_WINDOW_VALUES = 1 << 23  # in a layer's sampled windows
_COMPARED_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class Samples:
    """Some pixels of a value."""

    pixels: np.ndarray  # their rising flat places in [images, rows, columns]
    values: np.ndarray  # [pixels, channels]

    @classmethod
    def at(cls, pixels: np.ndarray, source: Map, dtype: type) -> Samples:
        return cls(pixels, np.empty((len(pixels), source.channels), dtype))

    def collect(self, part: slice, frames: np.ndarray) -> None:
        """Take those of its pixels that lie in the frames, which are the images `part`."""
        size = frames.shape[1] * frames.shape[2]
        first, last = np.searchsorted(self.pixels, [part.start * size, part.stop * size])
        flat = frames.reshape(-1, frames.shape[3])
        self.values[first:last] = flat[self.pixels[first:last] - part.start * size]


@dataclass(frozen=True, eq=False)
class Reference:
    """Both are by the number of a value in the float graph."""

    sums: dict[int, Samples]  # of each layer, to fit its weights to
    activations: dict[int, Samples]  # at which a layer ends, to measure the error by


def float_reference(graph: Graph, images: np.ndarray) -> Reference:
    reference, compared = Reference({}, {}), {len(graph.nodes)}
    for value, node in enumerate(graph.nodes, 1):
        if isinstance(node.op, Conv | ArgMax) or len(node.inputs) > 1:
            compared.update(node.inputs)
        if isinstance(node.op, Conv):
            positions, cells = (
                len(images) * graph.maps[value].pixels,
                node.op.weights[0].size * node.op.groups,
            )
            count = min(positions, _MOST_WINDOWS, max(_WINDOW_VALUES // cells, len(images)))
            chosen = np.sort(np.random.default_rng(0).choice(positions, count, replace=False))
            reference.sums[value] = Samples.at(chosen, graph.maps[value], np.float32)
    for value in compared:
        source = graph.maps[value]
        frames = min(len(images), max(1, _COMPARED_VALUES // source.size))
        pixels = np.arange(0, frames * source.pixels, -(-source.size // _COMPARED_VALUES))
        reference.activations[value] = Samples.at(pixels, source, np.float32)

    def run_group(part: slice) -> None:
        with np.errstate(all="ignore"):
            for value, frames in enumerate(graph.values(images[part])):
                if value in compared and not np.isfinite([frames.min(), frames.max()]).all():
                    raise SquashError("the model gives NaN or infinite values on the calibration images")
                for samples in (reference.sums, reference.activations):
                    if value in samples:
                        samples[value].collect(part, frames)

    in_groups(run_group, len(images), graph.maps)
    return reference
