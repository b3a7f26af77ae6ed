"""The activation units by name: their bit-exact twins, their float models and their legal formats."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SquashError
from ..fixed import Format
from . import clipped, cri, paper, precise, shipped
from .record import Function, Sizes

_SIGMOID = Function(
    "sigmoid",
    precise.sigmoid,
    precise.clocks,
    precise.luts,
    precise=True,
    flat=lambda out_frac: max(math.log(2) * (out_frac + 1), 2),
    steepest=1 / 4,
)
_TANH = Function(
    "tanh",
    precise.tanh,
    lambda sizes: precise.clocks(sizes.as_sigmoid()),
    precise.luts,
    signed=True,
    precise=True,
    flat=lambda out_frac: max(math.log(2) * (out_frac + 2) / 2, 2),
)
_cri = partial(Function, luts=cri.luts, steps=2, has_q=True)


def _rectifier(name: str) -> Function:
    twin, clocks = partial(shipped.rectifier, name), partial(shipped.clocks, name)
    return Function(
        name, twin, clocks, shipped.luts, monotonic=False, signed=True, unbounded=True, precise=True
    )


FUNCTIONS = {
    "cri_sigmoid": _cri(
        "sigmoid",
        cri.sigmoid,
        cri.clocks,
        algorithm=paper.cri_sigmoid,
        flat=lambda out_frac: max(math.log(2) * (out_frac + 1), 4),
        steepest=1 / 4,
    ),
    "cri_derivative": _cri(
        "sigmoid_derivative",
        cri.derivative,
        cri.derivative_clocks,
        algorithm=paper.cri_derivative,
        monotonic=False,
    ),
    "cri_tanh": _cri("tanh", cri.tanh, cri.clocks, algorithm=paper.cri_tanh, signed=True, flat=_TANH.flat),
    "shift_tanh": Function(
        "tanh",
        clipped.shift_tanh,
        lambda sizes: 2,
        clipped.luts,
        lambda x, q: paper.shift_tanh(x),
        signed=True,
        flat=lambda out_frac: 1.5,
        guard_bits=8,
    ),
    "sigmoid": _SIGMOID,
    "sigmoid_derivative": Function(
        "sigmoid_derivative",
        precise.derivative,
        partial(precise.clocks, derivative=True),
        precise.luts,
        monotonic=False,
        precise=True,
    ),
    "tanh": _TANH,
    "relu": Function("relu", clipped.relu, lambda sizes: 1, clipped.luts),
    **{name: _rectifier(name) for name in shipped.RECTIFIERS},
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
    if unit.has_q:
        limits.append(("Q", q, 1, 4))
    if unit.unbounded:
        limits.append(("IN_W - IN_FRAC + OUT_FRAC", in_width - in_frac + out_frac, 2, 64))
    for name, value, low, high in limits:
        if not low <= value <= high:
            raise SquashError(f"sq_{function}: {name} must be {low} to {high}, not {value}")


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
    return unit.twin(flat, Sizes(in_width, in_frac, out_frac, q)).reshape(codes.shape)


def algorithm(function: str, x: ArrayLike, q: int = 4) -> np.ndarray:
    """The unit's own method in floating point, such as the CRI loop."""
    method = describe(function).algorithm
    return method(np.asarray(x, np.float64), q) if method else exact(function, x)


def exact(function: str, x: ArrayLike) -> np.ndarray:
    """The true function that the unit stands for, such as tanh for "shift_tanh"."""
    return describe(function).exact(np.asarray(x, np.float64))
