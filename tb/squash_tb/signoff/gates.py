"""Gate level: the same cases, played through the iCE40 and xc7 netlists and Yosys's models of their cells."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from squash_model import targets
from squash_tb.cache import cached_folder
from squash_tb.cases.case import RESET, StreamCase
from squash_tb.dut import Dut
from squash_tb.launcher import Options, SimulationError
from squash_tb.parallel import run_all
from squash_tb.primitives import with_primitives
from squash_tb.synthesis.netlist import synthesise
from squash_tb.synthesis.yosys import run_yosys

from .outcome import Outcome

FAMILIES = tuple(name for name, each in targets.FAMILIES.items() if each.synthesis.cell_models)
_DRIVES = (RESET, "none")


def gate_level(dut: Dut, family: str) -> Dut:
    """The netlist of `dut` with the models of its cells. No flip-flop has a power-up value."""
    netlist = synthesise(dut, family, block_ram=targets.family(family).synthesis.models_block_ram, dsp=True)
    script = ["read_rtlil netlist.il.gz", "splitnets", "write_verilog -noattr results/netlist.v"]

    def make(_: Path, work: Path) -> None:
        shutil.copy(netlist.file, work)
        run_yosys(script, work)

    verilog = (cached_folder("gates", [netlist.file, script], make) / "netlist.v").read_text()
    return with_primitives(Dut(dut.module, sources=(), texts={"netlist.v": verilog}), family)


def _run(job: tuple[StreamCase, str, Sequence[Options]]) -> tuple[dict[str, object], list[str]]:
    case, family, runs = job
    netlist = gate_level(case.dut, family)
    row: dict[str, object] = {"case": case.name, "family": family}
    problems = []
    for options in runs:
        replay = f"squash gates --only {case.name} --family {family} --sim {options.simulator}"
        options = replace(options, replay=f"{replay} --seed {options.seed} --waves")
        try:
            clocks = sum(case.play(drive, options, netlist) for drive in _DRIVES if drive in case.drives)
            row[options.simulator] = f"{clocks:,} clocks"
        except SimulationError as error:
            row[options.simulator] = "FAILED"
            problems.append(f"{family} netlist of {error}")
    return row, problems


def check(
    cases: Sequence[StreamCase], families: Sequence[str], runs: Sequence[Options], cluster: str | None = None
) -> Outcome:
    """Play each case through its netlist for each family, once with each of `runs`."""
    jobs = [(case, family, runs) for case in cases for family in families]
    results = list(run_all(_run, jobs, cluster=cluster, progress="netlists"))
    problems = [problem for _, found in results for problem in found]
    total = len(jobs) * len(runs)
    summary = f"{total - len(problems)} of {total} gate-level simulations match the model"
    return Outcome("gates", summary, [row for row, _ in results], problems, {"simulations": total})
