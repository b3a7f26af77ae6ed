"""Calibration's second half: the images follow the integer network as it grows.

So each layer is fitted to the codes that it will really get.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..network.evaluate import in_groups
from ..value import Value
from .reference import Samples

_SAMPLE_VALUES = 1 << 19


@dataclass(frozen=True, eq=False)
class Observed:
    """The codes of the calibration images."""

    values: np.ndarray  # of some pixels [samples, channels]
    ends: np.ndarray  # the least and greatest of all [2, channels]
    count: int  # pixels in all


class Observer:
    """Sums are too many to hold, so it holds a few narrow values and computes the rest from those."""

    def __init__(self, source: Value, codes: np.ndarray) -> None:
        self._held, self._images = {source: codes}, len(codes)

    def hold(self, value: Value) -> np.ndarray:
        """The value's codes for every image, which are kept."""
        if value not in self._held:
            codes = value.map.format
            dtype = np.min_scalar_type(codes.min if codes.signed else codes.max)
            held = np.empty((self._images, *value.map.shape), dtype)
            self._visit(value, self._images, held.__setitem__)
            self._held[value] = held
        return self._held[value]

    def release_all_but(self, live: Iterable[Value]) -> None:
        """Keep only what the `live` values are computed from."""
        needed = {each for value in live for each in self._path(value)}
        self._held = {value: codes for value, codes in self._held.items() if value in needed}

    def at(self, value: Value, pixels: np.ndarray) -> np.ndarray:
        """The codes [pixels, channels] at those rising flat places in [images, rows, columns]."""
        samples = Samples.at(pixels, value.map, np.int64)
        self._visit(value, int(pixels[-1]) // value.map.pixels + 1, samples.collect)
        return samples.values

    def observe(self, value: Value) -> Observed:
        count = self._images * value.map.pixels
        share = max(_SAMPLE_VALUES // value.map.channels, 1024) / count
        chosen = np.flatnonzero(np.random.default_rng(0).random(count) < share)
        samples, ends = Samples.at(chosen, value.map, np.int64), []

        def collect(part: slice, frames: np.ndarray) -> None:
            samples.collect(part, frames)
            rows = frames.reshape(-1, *frames.shape[2:])
            ends.extend([rows.min(0).min(0), rows.max(0).max(0)])

        self._visit(value, self._images, collect)
        return Observed(samples.values, np.array([np.min(ends, 0), np.max(ends, 0)], np.int64), count)

    def _visit(self, value: Value, images: int, visit: Callable[[slice, np.ndarray], None]) -> None:
        maps = [each.map for each in self._path(value)]
        in_groups(lambda part: visit(part, self._codes(value, part)), images, maps)

    def _codes(self, value: Value, part: slice) -> np.ndarray:
        if value in self._held:
            return self._held[value][part]
        return value.kernel(*[self._codes(each, part) for each in value.inputs])

    def _path(self, value: Value) -> list[Value]:
        """The value and those before it, back to the held ones."""
        before = () if value in self._held else value.inputs
        return [value, *(each for source in before for each in self._path(source))]
