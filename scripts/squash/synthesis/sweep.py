"""Area and Fmax of the library's modules, with their default parameters."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from squash_model import rtl
from squash_model.targets import FAMILIES
from squash_tb.dut import Dut
from squash_tb.parallel import run_all
from squash_tb.synthesis.netlist import synthesise

from .place import DoesNotFit, fmax


def modules() -> list[str]:
    """Every module under rtl/."""
    return [name for name, file in rtl.library().items() if file.suffix == ".v"]


def for_speed(module: str) -> Dut:
    """The module as it is timed: pipelined, if that is a choice."""
    has_choice = re.search(r"parameter\b.*\bPIPELINE\b", rtl.library()[module].read_text())
    return Dut(module, {"PIPELINE": 1} if has_choice else {})


def _measure(seeds: int, job: tuple[Dut, Dut, str]) -> dict[str, Any]:
    dut, timed, family = job
    netlist = synthesise(dut, family)
    result = {"module": dut.module, **asdict(netlist.area)}
    router = FAMILIES[family].router
    if seeds and router and router.reference and any(port.direction == "output" for port in netlist.ports):
        result["device"] = router.reference
        try:
            timing = fmax(timed, router.reference, seeds=seeds)
            result |= {
                "fmax_mhz": timing.mhz,
                "fmax_seeds": timing.seeds,
                "fmax_parameters": timed.parameters,
            }
        except DoesNotFit as error:
            result["note"] = str(error)
    return result


def sweep(
    names: Sequence[str], families: Sequence[str], seeds: int, cluster: str | None = None
) -> list[dict]:
    """One record for each module and family. With no `seeds`, nothing is placed and routed."""
    jobs = [(Dut(name), for_speed(name), family) for name in names for family in families]
    return list(run_all(partial(_measure, seeds), jobs, cluster=cluster, progress="synthesis"))


def table(records: Sequence[dict]) -> list[dict[str, Any]]:
    """One row for each module."""
    rows: dict[str, dict[str, Any]] = {}
    for record in records:
        row = rows.setdefault(record["module"], {"module": record["module"]})
        family = record["family"]
        row |= {f"{family} LUT": record["luts"], f"{family} FF": record["flip_flops"]}
        if any(each["block_rams"] for each in records if each["family"] == family):
            row[f"{family} RAM"] = record["block_rams"]
        if "device" in record:
            row[f"{record['device']} MHz"] = record.get("fmax_mhz")
    return list(rows.values())
