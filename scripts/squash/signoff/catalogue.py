"""Every case by name: the directed ones, and those drawn from a seed."""

from . import layer_cases, network_cases, stream_cases, unit_cases
from .case import Case, seeded

KINDS = {"unit": unit_cases, "stream": stream_cases, "layer": layer_cases, "network": network_cases}


def directed() -> list[Case]:
    """Small designs chosen so that together they elaborate and exercise all of the RTL."""
    return [case for kind in KINDS.values() for case in kind.directed()]


def drawn(kind: str, seed: int, number: int) -> Case:
    """The `number`th random case of a kind. It does not depend on the others."""
    return KINDS[kind].drawn(seeded(seed, kind, number))


def for_gates() -> list[Case]:
    """Every activation unit, and the small networks."""
    return [*unit_cases.each_unit(), *network_cases.directed()]
