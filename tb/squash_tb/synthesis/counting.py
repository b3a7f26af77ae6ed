"""Turns a mapped netlist into area. A cell that is not known here is an error, so none goes uncounted."""

from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from squash_model.devices import Device
from squash_model.errors import SquashError

from ..processes import Usage

ROUTE_THROUGH = "route-through LUT"
RESOURCES = {"luts": "LUTs", "flip_flops": "flip-flops", "block_rams": "block RAMs", "dsps": "DSPs"}

# How much of a resource one cell takes, by its type's pattern.
COSTS: dict[str, dict[str, dict[str, float]]] = {
    "ice40": {
        "luts": {"SB_LUT4": 1},
        "flip_flops": {"SB_DFF*": 1},
        "block_rams": {"SB_RAM40_4K*": 1},
        "dsps": {"SB_MAC16": 1},
        "free": {"SB_CARRY": 1},
    },
    "ecp5": {
        "luts": {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
        "flip_flops": {"TRELLIS_FF": 1},
        "block_rams": {"DP16KD": 1, "PDPW16KD": 1},
        "dsps": {"MULT18X18D": 1},
        "free": {"PFUMX": 1, "L6MUX21": 1},
    },
    "xc7": {
        "luts": {
            **dict.fromkeys(["LUT[1-6]", "LUT6_2", "INV", "SRL16E", "SRLC16E", "SRLC32E", ROUTE_THROUGH], 1),
            **dict.fromkeys(["RAM32X1S", "RAM64X1S"], 1),
            **dict.fromkeys(["RAM32X1D", "RAM64X1D", "RAM128X1S"], 2),
            **dict.fromkeys(["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"], 4),
        },
        "flip_flops": {"FD[RSCP]E": 1},
        "block_rams": {"RAMB36E1": 1, "RAMB18E1": 0.5},
        "dsps": {"DSP48E1": 1},
        "free": {"CARRY4": 1, "MUXF[78]": 1, "BUFG": 1},
    },
    "cyclonev": {
        "luts": {"MISTRAL_ALUT*": 1, "MISTRAL_NOT": 1, "MISTRAL_MLAB": 1},
        "flip_flops": {"MISTRAL_FF": 1},
        "block_rams": {"MISTRAL_M10K": 1},
        "dsps": {"MISTRAL_MUL9X9": 1, "MISTRAL_MUL18X18": 1, "MISTRAL_MUL27X27": 2},
    },
}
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
    cells = _cells(blif)
    totals: dict[str, float] = dict.fromkeys([*RESOURCES, "free"], 0)
    for kind, number in cells.items():
        resource, cost = _cost(family, kind)
        totals[resource] += cost * number
    luts, flip_flops, dsps = (int(totals[name]) for name in ("luts", "flip_flops", "dsps"))
    return Area(family, luts, flip_flops, totals["block_rams"], dsps, usage.seconds, usage.megabytes, cells)


def _cost(family: str, kind: str) -> tuple[str, float]:
    for resource, costs in COSTS[family].items():
        for pattern, cost in costs.items():
            if fnmatchcase(kind, pattern):
                return resource, cost
    raise SquashError(f"the {family} netlist holds a {kind} cell, whose area squash does not know")


def _cells(blif: Path) -> dict[str, int]:
    cells: Counter[str] = Counter()
    lut_outputs: set[str] = set()
    carry_selects: list[str] = []
    with blif.open() as lines:
        for line in lines:
            if not line.startswith(".subckt "):
                continue
            _, kind, *connections = line.split()
            cells[kind] += 1
            pins = (connection.partition("=")[::2] for connection in connections)
            if kind == "CARRY4":
                carry_selects += [net for pin, net in pins if pin.startswith("S[") and net not in _CONSTANTS]
            elif kind.startswith("LUT") or kind == "INV":
                lut_outputs.update(net for pin, net in pins if pin in ("O", "O6"))
    # A CARRY4's select input comes only from the LUT beside it, so each needs a LUT of its own.
    cells[ROUTE_THROUGH] = len(carry_selects) - len(lut_outputs.intersection(carry_selects))
    return dict(sorted((+cells).items()))
