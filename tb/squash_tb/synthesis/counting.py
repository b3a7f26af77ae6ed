"""Turns a mapped netlist into area. A cell that is not known here is an error, so none goes uncounted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from squash_model.errors import SquashError
from squash_model.targets import FAMILIES, Device
from squash_model.targets.records import Cell

from ..processes import Usage

ROUTE_THROUGH = "route-through LUT"
RESOURCES = {"luts": "LUTs", "flip_flops": "flip-flops", "block_rams": "block RAMs", "dsps": "DSPs"}
_CONSTANTS = {"$false", "$true", "$undef"}


@dataclass(frozen=True)
class Area:
    """What a design takes of a family's resources, and what it took to synthesise."""

    family: str
    luts: int
    flip_flops: int
    block_rams: float  # on xc7, in RAMs of 36 kbit
    dsps: int
    seconds: float  # of CPU time
    megabytes: float  # of memory, at the peak
    cells: dict[str, int]  # by type

    def beyond(self, part: Device) -> str:
        """What it needs more of than `part` has, in words; empty if it fits."""
        return ", ".join(
            f"{getattr(self, field):,g} {label} of {getattr(part, field):,}"
            for field, label in RESOURCES.items()
            if getattr(self, field) > getattr(part, field)
        )


def count(blif: Path, family: str, usage: Usage) -> Area:
    """The area of the flat netlist in `blif`."""
    cells = Counter(kind for kind, _ in _cells(blif))
    totals: dict[str, float] = dict.fromkeys([*RESOURCES, "free"], 0)
    for kind, number in cells.items():
        resource, cost = _cost(family, kind)
        totals[resource] += cost * number
    if route_throughs := FAMILIES[family].synthesis.route_throughs:
        cells[ROUTE_THROUGH] = route_throughs(_cells(blif))
        totals["luts"] += cells[ROUTE_THROUGH]
    by_type = dict(sorted((+cells).items()))
    luts, flip_flops, dsps = (int(totals[name]) for name in ("luts", "flip_flops", "dsps"))
    return Area(family, luts, flip_flops, totals["block_rams"], dsps, usage.seconds, usage.megabytes, by_type)


def _cost(family: str, kind: str) -> tuple[str, float]:
    for resource, costs in FAMILIES[family].synthesis.cells.items():
        for pattern, cost in costs.items():
            if fnmatchcase(kind, pattern):
                return resource, cost
    raise SquashError(f"the {family} netlist holds a {kind} cell, whose area squash does not know")


def _cells(blif: Path) -> Iterator[Cell]:
    """Pins that are tied to constants are left out."""
    with blif.open() as lines:
        for line in lines:
            if line.startswith(".subckt "):
                _, kind, *connections = line.split()
                pins = (connection.partition("=") for connection in connections)
                yield kind, {pin: net for pin, _, net in pins if net not in _CONSTANTS}
