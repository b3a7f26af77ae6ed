"""The integer stages so far, with the codes that can and that do come out of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..fixed import Format
from ..graph import Graph, Map, Op
from ..network.evaluate import evaluate
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise

_CHUNK_VALUES = 1 << 21
_SAMPLE_VALUES = 1 << 19


@dataclass(frozen=True, eq=False)
class Observed:
    """The codes of the calibration images."""

    values: np.ndarray  # of some pixels [samples, channels]
    ends: np.ndarray  # the least and greatest of all [2, channels]
    count: int  # pixels in all


class Draft:
    def __init__(self, source: Map, codes: np.ndarray | None) -> None:
        self.stages: list[Op] = []
        self.maps = [source]
        self._reaches = [np.tile([[source.format.min], [source.format.max]], source.channels)]
        # Sums are too many to hold, so the calibration codes are held where they enter stage _held_at.
        self._held, self._held_at = codes, 0

    @property
    def map(self) -> Map:
        return self.maps[-1]

    @property
    def reach(self) -> np.ndarray:
        """Bounds on each channel's codes over all possible images, [2, channels]."""
        return self._reaches[-1]

    @property
    def last(self) -> Op | None:
        return self.stages[-1] if self.stages else None

    def append(self, stage: Op) -> None:
        match stage:
            case Conv():
                reach = np.array(stage.extremes(self.map.format))
            case Pool():
                reach = self.reach << stage.extra_bits
            case Pad():
                reach = np.array(
                    [np.minimum(self.reach[0], stage.value), np.maximum(self.reach[1], stage.value)]
                )
            case _:  # monotonic in each code
                alone = Graph.chain(self.map._replace(rows=1, columns=1), (stage,))
                reach = np.sort(evaluate(alone, self.reach[:, None, None])[:, 0, 0], axis=0)
        self.stages.append(stage)
        self.maps.append(stage.output(self.map))
        self._reaches.append(reach)

    def pop(self) -> Op:
        del self.maps[-1], self._reaches[-1]
        return self.stages.pop()

    def requantise(self, stage: Requantise) -> int:
        """Append the stage, unless it only adds a constant and clips, and that can be had for nothing.

        Returns how far the codes then fall short of the stage's: a constant that is not added after all.
        """
        varying = self.reach[0] < self.reach[1]
        if stage.shift or (stage.multiplier[varying] != 1).any() or not varying.any():
            self.append(stage)
            return 0
        added = int(stage.offset[varying][0])
        if (self.reach[0] * stage.multiplier + stage.offset != self.reach[0] + added).any():
            self.append(stage)
        elif (
            isinstance(last := self.last, Requantise)
            and last.shift < 40
            and not (last.ties_to_even and added % 2)
        ):
            low, high = np.clip([last.low + added, last.high + added], stage.low, stage.high).tolist()
            self.pop()
            self.append(replace(last, offset=last.offset + (added << last.shift), low=low, high=high))
        elif stage.low <= self.reach.min() + added and self.reach.max() + added <= stage.high:
            return added
        else:
            self.append(stage)
        return 0

    def codes(self) -> np.ndarray:
        """The calibration images' codes at the end of the stages, which can no longer be popped."""
        assert self._held is not None
        codes: np.ndarray = np.empty((len(self._held), *self.map.shape), _holder(self.map.format))
        for start, chunk in self._chunks():
            codes[start : start + len(chunk)] = chunk
        self._held, self._held_at = codes, len(self.stages)
        return codes

    def observe(self) -> Observed | None:
        if self._held is None:
            return None
        count, channels = len(self._held) * self.map.pixels, self.map.channels
        share = max(_SAMPLE_VALUES // channels, 1024) / count
        rng, values, ends = np.random.default_rng(0), [], []
        for _, chunk in self._chunks():
            pixels = chunk.reshape(-1, channels)
            values.append(pixels[rng.random(len(pixels)) < share])
            ends += [chunk.min(0).min((0, 1)), chunk.max(0).max((0, 1))]
        return Observed(np.concatenate(values), np.array([np.min(ends, 0), np.max(ends, 0)]), count)

    def _chunks(self) -> Iterator[tuple[int, np.ndarray]]:
        assert self._held is not None
        rest = Graph.chain(self.maps[self._held_at], tuple(self.stages[self._held_at :]))
        size = max(1, _CHUNK_VALUES // (self.map.pixels * self.map.channels))
        for start in range(0, len(self._held), size):
            yield start, evaluate(rest, self._held[start : start + size])


def _holder(codes: Format) -> type:
    return np.int16 if codes.width < 16 else np.int32 if codes.width < 32 else np.int64
