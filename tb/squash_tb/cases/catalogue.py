"""Every case by name: the directed ones, and those drawn from a seed."""

from . import (
    board_cases,
    branch_cases,
    layer_cases,
    move_cases,
    network_cases,
    neuron_cases,
    overlay_cases,
    packed_cases,
    stream_cases,
    unit_cases,
)
from .case import StreamCase, seeded

KINDS = {
    "unit": unit_cases,
    "neuron": neuron_cases,
    "stream": stream_cases,
    "board": board_cases,
    "layer": layer_cases,
    "packed": packed_cases,
    "network": network_cases,
    "move": move_cases,
    "branch": branch_cases,
    "overlay": overlay_cases,
}
# Directed cases for the modules that no unit, DSP layer or small network has.
_ALSO_AS_GATES = (
    "mean-pool-sliding",
    "pad",
    "parallel",
    "packed",
    "packed-paired",
    "requantise-serial",
    "requantise-wide-19",
    "resize",
    "crop",
    "argmax",
    "repack-4-3",
)


def directed() -> list[StreamCase]:
    """Small designs chosen so that together they elaborate and exercise all of the RTL."""
    return [case for kind in KINDS.values() for case in kind.directed()]


def drawn(kind: str, seed: int, number: int) -> StreamCase:
    """The `number`th random case of a kind. It does not depend on the others."""
    return KINDS[kind].drawn(seeded(seed, kind, number))


def for_gates() -> list[StreamCase]:
    """Every activation unit, the layers that use DSP blocks, the small networks, and every other module."""
    return [
        board_cases.timers(343),
        board_cases.shell(),
        *unit_cases.each_unit(),
        neuron_cases.directed()[0],
        *layer_cases.on_dsps(),
        *packed_cases.on_dsps(),
        *network_cases.directed(),
        *(case for case in directed() if case.name in _ALSO_AS_GATES),
        *branch_cases.directed(),
        *overlay_cases.for_gates(),
    ]
