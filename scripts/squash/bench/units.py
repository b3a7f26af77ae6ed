"""The activation units' error against area, beside the usual ways to build them, and their Fmax."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.errors import SquashError
from squash_model.targets import FAMILIES
from squash_model.units import describe, paper
from squash_model.units.pieces import Curve
from squash_tb.options import Options
from squash_tb.parallel import run_all
from squash_tb.units import Unit, sweep_together

from ..synthesis import area, fmax
from . import unit_baselines as baselines
from .unit_baselines import Baseline, Job
from .unit_baselines.picture import draw

Row = dict[str, Any]

_SWEPT = [
    *(Unit("sigmoid", 16, 12, out_frac, pipeline=0) for out_frac in (6, 8, 10, 12, 14)),
    Unit("sigmoid", 8, 4, 8, pipeline=0),
    Unit("sigmoid", 16, 8, 16, pipeline=0),
    Unit("tanh", 6, 3, 4, pipeline=0),
    Unit("tanh", 16, 12, 12, pipeline=0),
    Unit("sigmoid_derivative", 8, 4, 8, pipeline=0),
    Unit("sigmoid_derivative", 16, 12, 12, pipeline=0),
]
_DRAWN_FAMILIES = ("ice40", "xc7")
_TIMED = [Unit("sigmoid"), Unit("cri_sigmoid")]
_FLOPOCO = {10: 225, 12: 467}  # iCE40 LUT4 by output bits: quoted, not rerun


@dataclass(frozen=True)
class _Entry:
    """One way to build `unit`'s function in its format. With no variants, it is the unit itself."""

    design: str
    unit: Unit
    variants: tuple[Baseline, ...] = ()
    families: tuple[str, ...] = tuple(FAMILIES)
    faithful: bool = True


def run(out: Path) -> dict[str, Any]:
    entries = list(_entries())
    options = Options()
    sweeps = sweep_together([entry.unit for entry in entries if not entry.variants], options)
    for result in sweeps:
        result.check(options)
    errors = {result.unit: float(np.abs(result.error).max()) for result in sweeps}
    rows = list(run_all(partial(_measure, errors), entries, progress="synthesis"))
    timings = [{"design": f"sq_{unit.function}", "hx8k": fmax(unit.bare(), "hx8k").mhz} for unit in _TIMED]
    quoted = [
        {"design": "FloPoCo (quoted)", "max error": 2.0**-n, "ice40": luts} for n, luts in _FLOPOCO.items()
    ]
    drawn = [row for row in rows if (row["function"], row["in"]) == ("sigmoid", "Q3.12")]
    draw(drawn + quoted, _DRAWN_FAMILIES, out / "units.png")

    print("Combinational, in LUTs, with no RAM or DSP")
    print(tabulate(rows, "keys", floatfmt=".2e"))
    print("\nPipelined, Q3.12 in and 12 bits out, in MHz")
    print(tabulate(timings, "keys", floatfmt=".0f"))
    print(f"\nError against area: {out / 'units.png'}")
    return {"area": rows, "fmax_mhz": timings, "quoted": quoted}


def _entries() -> Iterator[_Entry]:
    for unit in _SWEPT:
        yield _Entry(f"sq_{unit.function}", unit)
        job = _job(unit)
        if tables := baselines.folded_table(job):
            yield _Entry("folded table", unit, tuple(tables))
        if job.curve.out_frac >= 8 and job.in_frac > 4:
            yield _Entry("uniform linear", unit, tuple(baselines.uniform_linear(job)))
    rough = partial(_Entry, families=_DRAWN_FAMILIES, faithful=False)
    for q in paper.LEVELS:
        yield rough(f"sq_cri_sigmoid, Q = {q}", Unit("cri_sigmoid", q=q, pipeline=0))
    for design, build, bits in (("PLAN", baselines.plan, 12), ("hls4ml's table", baselines.hls4ml_table, 10)):
        unit = Unit("sigmoid", out_frac=bits)
        yield rough(design, unit, (build(_job(unit)),))


def _job(unit: Unit) -> Job:
    """A tanh is a sigmoid with its points moved, so it has the sigmoid's baselines."""
    tanh = unit.function == "tanh"
    curve = Curve(unit.function == "sigmoid_derivative", unit.out_frac + tanh)
    return Job(curve, unit.in_width, unit.in_frac - tanh)


def _measure(errors: dict[Unit, float], entry: _Entry) -> Row:
    unit = entry.unit
    if entry.variants:
        forms = {
            variant.dut(family).digest: (variant, family) for variant in entry.variants for family in FAMILIES
        }
        error = max(variant.max_error(family) for variant, family in forms.values()) * (
            1 + (unit.function == "tanh")
        )
    else:
        error = errors[unit]
    if entry.faithful and error > 2.0**-unit.out_frac:
        raise SquashError(f"{entry.design} is more than a step out for {unit}: {error:.3e}")
    row: Row = {
        "function": describe(unit.function).stands_for,
        "in": f"Q{unit.in_width - 1 - unit.in_frac}.{unit.in_frac}",
        "out": unit.out_frac,
        "design": entry.design,
        "max error": error,
    }
    for family in entry.families:
        duts = [variant.dut(family) for variant in entry.variants] or [unit.bare()]
        row[family] = min(area(dut, family, block_ram=False).luts for dut in duts)
    return row
