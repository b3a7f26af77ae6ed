"""A network as the hardware sees it: a chain of integer stages on [rows, columns, channels] maps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..fixed import Format

Pads = tuple[int, int, int, int]  # top, left, bottom, right


class Map(NamedTuple):
    """The size and number format of a feature map."""

    rows: int
    columns: int
    channels: int
    format: Format

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.rows, self.columns, self.channels

    @property
    def pixels(self) -> int:
        return self.rows * self.columns


@dataclass(frozen=True)
class Window:
    """A sliding window. Positions that would overhang the padded map are left out."""

    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    pads: Pads = (0, 0, 0, 0)

    def positions(self, source: Map) -> tuple[int, int]:
        top, left, bottom, right = self.pads
        return (
            (source.rows + top + bottom - self.kernel[0]) // self.stride[0] + 1,
            (source.columns + left + right - self.kernel[1]) // self.stride[1] + 1,
        )


@dataclass(frozen=True, eq=False)
class Conv:
    """The exact sums of weight x code. A dense layer is a Conv whose window is the whole map.

    The bias belongs to the Requantise that follows. Each pad is smaller than the kernel.
    """

    name: str
    weights: np.ndarray  # integers [outputs, kernel rows, kernel columns, channels]
    window: Window
    pad_value: np.ndarray  # the code that padding reads as [channels]

    def extremes(self, codes: Format) -> tuple[np.ndarray, np.ndarray]:
        """Each output's least and greatest sum over all inputs."""
        flat = self.weights.reshape(len(self.weights), -1).astype(np.int64)
        up, down = flat.clip(min=0).sum(1), flat.clip(max=0).sum(1)
        return up * codes.min + down * codes.max, up * codes.max + down * codes.min

    def output(self, source: Map) -> Map:
        low, high = self.extremes(source.format)
        sums = Format.holding(min(low.min(), -2), high.max(), signed=True)
        return Map(*self.window.positions(source), len(self.weights), sums)


@dataclass(frozen=True, eq=False)
class Pool:
    """The maximum or the mean of those cells of each window that lie inside the map.

    The mean is floor(sum x 2**extra_bits / cells + 1/2). Each pad is smaller than the kernel.
    """

    name: str
    kind: Literal["max", "average"]
    window: Window
    extra_bits: int = 0  # fraction bits that a mean gains

    def output(self, source: Map) -> Map:
        codes = Format(source.format.width + self.extra_bits, source.format.signed)
        return Map(*self.window.positions(source), source.channels, codes)


@dataclass(frozen=True, eq=False)
class Pad:
    """Real cells around the map, for padding that the next stage's window cannot supply."""

    name: str
    pads: Pads
    value: np.ndarray  # codes [channels]

    def output(self, source: Map) -> Map:
        top, left, bottom, right = self.pads
        return source._replace(rows=source.rows + top + bottom, columns=source.columns + left + right)


@dataclass(frozen=True, eq=False)
class Requantise:
    """clip((x * multiplier + offset) >> shift, low, high). The offset holds the bias and the rounding.

    With low = the code of zero, this is also the ReLU. No intermediate value needs more than 63 bits.
    With `ties_to_even`, a shift that drops only zeros also clears the lowest bit that it keeps.
    """

    name: str
    multiplier: np.ndarray  # integers of either sign [channels]
    offset: np.ndarray  # integers [channels]
    shift: int  # not negative
    low: int
    high: int
    ties_to_even: bool = False  # needs a shift

    def output(self, source: Map) -> Map:
        return source._replace(format=Format.holding(self.low, self.high))


@dataclass(frozen=True, eq=False)
class Activation:
    """An activation unit on every code. Its input is signed, with `in_frac` fraction bits."""

    name: str
    function: str  # a module's name without sq_, such as "shift_tanh", or "relu"
    in_frac: int
    out_frac: int
    q: int = 4  # the CRI units' level

    def output(self, source: Map) -> Map:
        signed = self.function.endswith("tanh")
        return source._replace(format=Format(self.out_frac + signed, signed))


Stage = Conv | Pool | Pad | Requantise | Activation


@dataclass(frozen=True, eq=False)
class Network:
    """Stages in order. The last one's codes mean code x output_scale + output_offset, in every channel."""

    input: Map
    stages: tuple[Stage, ...]
    output_scale: float = 1.0
    output_offset: float = 0.0

    @cached_property
    def maps(self) -> tuple[Map, ...]:
        """maps[i] enters stage i, and maps[-1] is the output."""
        maps = [self.input]
        for stage in self.stages:
            maps.append(stage.output(maps[-1]))
        return tuple(maps)
