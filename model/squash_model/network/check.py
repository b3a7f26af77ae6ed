"""The rules that stages.py states, enforced."""

from collections.abc import Iterator

import numpy as np

from ..errors import SquashError
from .stages import Activation, Conv, Map, Network, Pad, Pool, Requantise, Stage, Window

ARITHMETIC_BITS = 63  # the widest signed intermediate value


def check(network: Network) -> None:
    """Raise a SquashError that names the first illegal stage."""
    source = network.input
    for stage in network.stages:
        for fault in _faults(stage, source):
            raise SquashError(f"stage {stage.name!r} is illegal: {fault}")
        source = stage.output(source)


def has_empty_positions(window: Window) -> bool:
    """Whether a pad is so wide that the window could hold nothing else."""
    return any(pad >= size for pad, size in zip(window.pads, window.kernel * 2, strict=True))


def _faults(stage: Stage, source: Map) -> Iterator[str]:
    if isinstance(stage, Conv | Pool):
        window = stage.window
        if min(*window.kernel, *window.stride) < 1 or min(window.positions(source)) < 1:
            yield f"{window} has no position on a map of {source.rows}x{source.columns}"
        if min(window.pads) < 0 or has_empty_positions(window):
            yield "a pad is negative, or not smaller than the kernel"
    match stage:
        case Conv():
            if stage.weights.shape[1:] != (*stage.window.kernel, source.channels):
                yield f"weights of shape {stage.weights.shape} do not match the window and the channels"
            yield from _code_faults(stage.pad_value, source)
        case Pad():
            if min(stage.pads) < 0:
                yield "a pad is negative"
            yield from _code_faults(stage.value, source)
        case Requantise():
            if not stage.multiplier.shape == stage.offset.shape == (source.channels,):
                yield "it needs one multiplier and one offset for each channel"
            if not stage.ties_to_even <= stage.shift < ARITHMETIC_BITS or stage.low > stage.high:
                yield "its shift or its limits are out of range"
            product = int(np.abs(stage.multiplier).max()) * max(-source.format.min, source.format.max)
            if product + int(np.abs(stage.offset).max()) >= 1 << (ARITHMETIC_BITS - 1):
                yield f"it needs more than {ARITHMETIC_BITS} bits"
        case Activation() if not source.format.signed:
            yield "its input is unsigned"


def _code_faults(codes: np.ndarray, source: Map) -> Iterator[str]:
    if codes.shape != (source.channels,):
        yield "it needs one pad value for each channel"
    elif codes.min() < source.format.min or codes.max() > source.format.max:
        yield "a pad value is not a code of its input"
