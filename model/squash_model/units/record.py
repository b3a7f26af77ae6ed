"""The record of an activation unit: everything that the rest of squash knows about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..fixed import Format
from . import truth


class Sizes(NamedTuple):
    """A unit's parameters IN_W, IN_FRAC, OUT_FRAC and Q."""

    in_width: int
    in_frac: int
    out_frac: int
    q: int = 4

    def as_sigmoid(self) -> Sizes:
        """Those of the sigmoid inside a tanh: tanh(x) = 2 sigmoid(2x) - 1 only moves the binary points."""
        return self._replace(in_frac=self.in_frac - 1, out_frac=self.out_frac + 1)


@dataclass(frozen=True)
class Function:
    """What a unit computes, what it promises, and what it costs."""

    stands_for: str  # the true function, by its name in `truth`
    twin: Callable[[np.ndarray, Sizes], np.ndarray]  # the RTL's codes
    clocks: Callable[[Sizes], int]  # its latency, pipelined
    luts: Callable[[int, int], float]  # about how many, pipelined, by OUT_FRAC and Q
    algorithm: Callable[[np.ndarray, int], np.ndarray] | None = None  # in float, by Q, if not the true one
    steps: int = 1  # the most output steps between the hardware and its algorithm
    monotonic: bool = True  # It never falls, so a max pool may move past it.
    signed: bool = False
    unbounded: bool = False  # Its y has as many integer bits as x. The others' stay under 1.
    has_q: bool = False
    precise: bool = False  # It follows the true function, from tables that end at 16 bits.
    # For the quantiser, which offers the units that have `flat`:
    flat: Callable[[int], float] | None = None  # by OUT_FRAC, the |x| past which y moves under half a step
    steepest: float = 1  # its greatest slope
    guard_bits: int = 4  # below a model's own rounding, so that rounding twice seldom differs from once

    @property
    def max_out_frac(self) -> int:
        return 16 if self.precise else 30

    def exact(self, x: np.ndarray) -> np.ndarray:
        return truth.FUNCTIONS[self.stands_for](x)

    def output_format(self, in_width: int, in_frac: int, out_frac: int) -> Format:
        whole = in_width - in_frac if self.unbounded else self.signed
        return Format(whole + out_frac, self.signed)
