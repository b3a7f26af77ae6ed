"""The activation units by name: their bit-exact twins, their float models and their legal formats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SquashError
from ..fixed import Format
from . import clipped, cri, paper, precise, truth


@dataclass(frozen=True)
class Function:
    """What a unit computes, and what it promises."""

    twin: Callable[..., np.ndarray]
    algorithm: Callable[..., np.ndarray]  # the float function that the hardware follows
    exact: Callable[[np.ndarray], np.ndarray]  # the function that the algorithm stands for
    steps: int  # the most output steps between the hardware and the algorithm
    monotonic: bool = True
    signed: bool = False
    has_q: bool = False
    precise: bool = False  # Its twin also takes the input's width, which picks the method.

    @property
    def max_out_frac(self) -> int:
        return 16 if self.precise else 30


FUNCTIONS = {
    "cri_sigmoid": Function(cri.sigmoid, paper.cri_sigmoid, truth.sigmoid, 2, has_q=True),
    "cri_derivative": Function(
        cri.derivative, paper.cri_derivative, truth.sigmoid_derivative, 2, monotonic=False, has_q=True
    ),
    "cri_tanh": Function(cri.tanh, paper.cri_tanh, np.tanh, 2, signed=True, has_q=True),
    "shift_tanh": Function(clipped.shift_tanh, paper.shift_tanh, np.tanh, 1, signed=True),
    "sigmoid": Function(precise.sigmoid, truth.sigmoid, truth.sigmoid, 1, precise=True),
    "sigmoid_derivative": Function(
        precise.derivative,
        truth.sigmoid_derivative,
        truth.sigmoid_derivative,
        1,
        monotonic=False,
        precise=True,
    ),
    "tanh": Function(precise.tanh, np.tanh, np.tanh, 1, signed=True, precise=True),
    "relu": Function(clipped.relu, truth.relu, truth.relu, 1),
}


def describe(function: str) -> Function:
    if function not in FUNCTIONS:
        raise SquashError(f"no activation unit is named {function!r}; choose from {', '.join(FUNCTIONS)}")
    return FUNCTIONS[function]


def check_format(function: str, in_width: int, in_frac: int, out_frac: int, q: int = 4) -> None:
    """Raise SquashError if the RTL would refuse these parameters."""
    unit = describe(function)
    limits = [
        ("IN_W", in_width, 2, 64),
        ("IN_FRAC", in_frac, 0, 64),
        ("OUT_FRAC", out_frac, 1, unit.max_out_frac),
    ]
    for name, value, low, high in limits + [("Q", q, 1, 4)] * unit.has_q:
        if not low <= value <= high:
            raise SquashError(f"sq_{function}: {name} must be {low} to {high}, not {value}")


def output_format(function: str, out_frac: int) -> Format:
    signed = describe(function).signed
    return Format(out_frac + signed, signed)


def twin(
    function: str, codes: ArrayLike, in_width: int, in_frac: int, out_frac: int, q: int = 4
) -> np.ndarray:
    """The codes that the RTL gives for signed input `codes`, in an array of the same shape."""
    check_format(function, in_width, in_frac, out_frac, q)
    unit, codes, source = FUNCTIONS[function], np.asarray(codes), Format(in_width, signed=True)
    if codes.dtype.kind not in "iu":
        raise SquashError(f"sq_{function}: input codes must be integers, not {codes.dtype}")
    if codes.size and not source.min <= int(codes.min()) <= int(codes.max()) <= source.max:
        raise SquashError(f"sq_{function}: {in_width}-bit input codes run from {source.min} to {source.max}")
    flat = codes.astype(np.int64).ravel()
    return unit.twin(flat, *[in_width] * unit.precise, in_frac, out_frac, *[q] * unit.has_q).reshape(
        codes.shape
    )


def algorithm(function: str, x: ArrayLike, q: int = 4) -> np.ndarray:
    """The unit's own method in floating point, such as the CRI loop."""
    unit = describe(function)
    return unit.algorithm(np.asarray(x, np.float64), *[q] * unit.has_q)


def exact(function: str, x: ArrayLike) -> np.ndarray:
    """The true function that the unit stands for, such as tanh for "shift_tanh"."""
    return describe(function).exact(np.asarray(x, np.float64))
