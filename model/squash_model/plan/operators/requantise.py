"""A multiplier, an offset, a shift and a clip for each channel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ... import rom
from ...fixed import Format
from ...graph import Map
from ...ops.requantise import Requantise
from ...rtl import Bits, Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from ..pace import Steps

_SPAN_BITS = 4  # sq_requantise keeps 2^4 spans of a narrowed input.
_MOST_DROPPED_BITS = 8


class Narrowing(NamedTuple):
    """sq_requantise's NARROW_W and BASES, and the offsets that go with them."""

    width: int
    bases: np.ndarray
    offset: np.ndarray


@lru_cache(maxsize=256)
def narrowing(op: Requantise, source: Map, width: int) -> Narrowing | None:
    """A way to multiply only `width` bits of each code, if every channel clips all but so few codes."""
    codes, kept = source.format, 1 << _SPAN_BITS
    if not (codes.signed and 0 < codes.width - width <= _MOST_DROPPED_BITS):
        return None
    span = 1 << (width - _SPAN_BITS)
    starts = np.arange(codes.min, codes.max, span)[:, None, None].repeat(source.channels, 2)
    firsts, lasts = (op.kernel(source._replace(columns=1))(x)[:, 0] for x in (starts, starts + span - 1))
    # The op is monotonic, so these count the spans at each end that give one code.
    below, above = (lasts == firsts[0]).sum(0), (firsts == lasts[-1]).sum(0)
    bases = (below - 1).clip(0, len(starts) - kept)
    if (bases + kept <= len(starts) - above.clip(min=1)).any():
        return None
    return Narrowing(width, bases, op.offset + op.multiplier * (codes.min + (bases + kept // 2) * span))


@dataclass(frozen=True, eq=False)
class RequantiseBlock(StageBlock[Requantise]):
    serial: bool = False  # whether it multiplies a bit a clock
    narrow: Narrowing | None = None
    square_dsps: bool = False  # whether a DSP block multiplies 18 x 18 bits and no more
    module = "sq_requantise"

    @property
    def offset(self) -> np.ndarray:
        return self.narrow.offset if self.narrow else self.stage.offset

    @property
    def base_width(self) -> int:
        return self.source.format.width - self.narrow.width + _SPAN_BITS if self.narrow else 0

    @cached_property
    def widths(self) -> tuple[int, int]:
        """Bits of a multiplier and of an offset."""
        multiplier, offset = (
            Format.holding(values.min(), values.max(), signed=True).width
            for values in (self.stage.multiplier, self.offset)
        )
        return multiplier, offset

    @cached_property
    def _zeros(self) -> int:
        """The low bits that no offset has."""
        used = int(np.bitwise_or.reduce(self.offset))
        return max((used & -used).bit_length() - 1, 0)

    @cached_property
    def nudge_width(self) -> int:
        return 0 if self.stage.nudge is None else max(int(self.stage.nudge.max()).bit_length(), 1)

    @property
    def multipliers(self) -> int:
        """Lanes whose multiplier is one power of two need none. Nor do serial ones."""
        if self.serial:
            return 0
        by_lane = self.stage.multiplier.reshape(-1, self.lanes)
        size = np.abs(by_lane[0])
        return int(((by_lane != by_lane[0]).any(0) | (size & (size - 1) != 0)).sum())

    @property
    def turns(self) -> int:
        """Clocks a beat."""
        return self.widths[0] if self.serial else 1

    @property
    def clocks(self) -> int:
        return super().clocks * self.turns

    def steps(self) -> Steps:
        return Steps.one_for_one(self.source.pixels, self.beats * self.turns)

    @property
    def latency(self) -> int:
        return (3 * self.turns if self.serial else 6) + (self.turns if self.nudge_width else 0)

    def parameters(self) -> Parameters:
        stage, out, (multiplier, offset) = self.stage, self.result.format, self.widths
        parameters: Parameters = {
            **self.input_parameters(),
            "LANES": self.lanes,
            "MULTIPLIER_W": multiplier,
            "OFFSET_W": offset,
            "SHIFT": stage.shift,
            "TIES_TO_EVEN": int(stage.ties_to_even),
            "OUT_W": out.width,
            "OUT_SIGNED": int(out.signed),
            "USE_DSP": 0 if self.dsps == 0 else 2 if self.square_dsps else 1,
            "SERIAL": int(self.serial),
            "LOW": Bits(stage.low, out.width),
            "HIGH": Bits(stage.high, out.width),
            **rom.parameter("MULTIPLIERS", stage.multiplier.reshape(-1, self.lanes), multiplier),
            **rom.parameter("OFFSETS", self.offset.reshape(-1, self.lanes), offset),
        }
        if self.narrow:
            bases = rom.parameter("BASES", self.narrow.bases.reshape(-1, self.lanes), self.base_width)
            parameters = {**parameters, "NARROW_W": self.narrow.width, **bases}
        if stage.nudge is None:
            return parameters
        return {
            **parameters,
            "NUDGE_W": self.nudge_width,
            "PIVOT": Bits(stage.pivot, out.width),
            **rom.parameter("NUDGES", stage.nudge.reshape(-1, self.lanes), self.nudge_width),
        }

    def cost(self, fabric: Fabric) -> Cost:
        (multiplier, offset), out = self.widths, self.result.format.width
        x = self.narrow.width if self.narrow else self.source.format.width + (not self.source.format.signed)
        rows = max(multiplier - (self.stage.multiplier.min() >= 0), 1)
        product = fabric.multiplier(x, multiplier, self.dsps != 0)
        if not product.dsps:  # Rows of zeros vanish.
            product = (0.45 if self.beats == 1 else 1) * fabric.multiplier(x, rows, self.dsps != 0)
        total = max(x + rows, offset)
        lane = fabric.adder(
            (total - self._zeros) * (fabric.rates.adder_after_dsp if product.dsps else 0.9)
        ) + Cost(out + 2, x + total - self.stage.shift + out)
        tables = fabric.rom(self.beats, self.lanes * rows) + fabric.rom(
            self.beats, self.lanes * (offset - self._zeros)
        )
        if self.serial:
            lane += Cost(fabric.rates.pair * 0.7 * x, x + rows) + fabric.multiplexer(rows, 1)
            tables += fabric.counter(self.turns)
        if self.narrow:
            lane += fabric.adder(self.base_width) + Cost(_SPAN_BITS + 2, self.base_width - _SPAN_BITS)
            tables += fabric.rom(self.beats, self.lanes * self.base_width)
        if self.nudge_width:
            lane += fabric.adder(total) + fabric.comparator(total - self.stage.shift) + Cost(0, total)
            tables += fabric.rom(self.beats, self.lanes * self.nudge_width)
        return (
            self.multipliers * product + self.lanes * lane + tables + fabric.counter(self.beats) + Cost(3, 5)
        )


def options(op: Requantise, choices: Choices, source: Map) -> Iterator[StageBlock]:
    dsp = choices.device.family.multiplier if choices.device and choices.device.dsps else None
    narrow = narrowing(op, source, min(dsp)) if dsp else None
    for lanes in divisors(source.channels):
        block = RequantiseBlock(source, lanes, op, None, square_dsps=dsp == (18, 18))
        yield replace(block, narrow=narrow) if block.multipliers else block
        if block.multipliers and op.multiplier.min() >= 0 and block.widths[0] >= 3:
            yield replace(block, serial=True)
