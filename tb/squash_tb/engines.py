"""Plays vectors through `sq_dot`, or any module with its ports, and checks the sums against numpy."""

from dataclasses import dataclass

import numpy as np

from squash_model.engine import dot_engine, sum_format
from squash_model.fixed import Format

from .checker import check_equal
from .harness import NO_STALLS, Bus, Result, Stalls, stream
from .launcher import Dut, Options
from .primitives import with_primitives


@dataclass(frozen=True, eq=False)
class DotProduct:
    """Gives weights [outputs, inputs] @ x, from x - codes.min in `digits` beats, lowest digit first."""

    dut: Dut
    weights: np.ndarray
    codes: Format
    digits: int = 1

    @classmethod
    def engine(cls, weights: np.ndarray, codes: Format, beats: int, *families: str) -> DotProduct:
        """The arguments are `dot_engine`'s."""
        made = dot_engine(weights, codes, beats, *families)
        return cls(Dut(made.module, made.parameters), weights, codes, made.style.digits)

    def beats(self, x: np.ndarray) -> tuple[Bus, np.ndarray]:
        """The input bus, and the beats that carry the vectors `x`."""
        width = -(-self.codes.width // self.digits)
        places = width * np.arange(self.digits)[:, None]
        digits = ((x - self.codes.min)[:, None] >> places) & ((1 << width) - 1)
        return Bus(Format(width, False), x.shape[1]), digits

    def vectors(self, random: int, seed: int, extremes: int | None = None) -> np.ndarray:
        """A full-scale vector, random ones, and those that drive the first `extremes` sums to both ends."""
        low, high = self.codes.min, self.codes.max
        noise = np.random.default_rng(seed).integers(low, high + 1, (random, self.weights.shape[1]))
        up = self.weights[:extremes] > 0
        return np.concatenate(
            [np.full_like(up[:1], high, np.int64), noise, np.where(up, high, low), np.where(up, low, high)]
        )

    def check(self, x: np.ndarray, options: Options, stalls: Stalls = NO_STALLS, reset_at: int = 0) -> Result:
        """Raises unless every sum is right. Each result is a frame of its own in what is returned."""
        dut = with_primitives(self.dut, "xc7") if self.dut.parameters.get("FAMILY") == "xc7" else self.dut
        source, beats = self.beats(x)
        sink = Bus(sum_format(self.weights, self.codes), len(self.weights))
        result = stream(
            dut, source, sink, beats, options, out_beats=len(x), out_frame=1, stalls=stalls, reset_at=reset_at
        )
        check_equal(self.dut.module, x @ self.weights.T, result.codes, options)
        return result
