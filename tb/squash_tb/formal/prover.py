"""Decides the assertions and cover statements of a Verilog top, with Yosys and its ABC."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from squash_model.errors import SquashError
from squash_model.rtl import Parameters
from squash_tb import tools
from squash_tb.dut import Dut
from squash_tb.synthesis.programs import run_program
from squash_tb.synthesis.yosys import elaborate, run_yosys

PROPERTIES = Path(__file__).parent
_COVER_CLOCKS = 80

# A short search finds most faults soonest, and concludes where merging equal signals leaves no logic.
SEARCH = "addflop; scorr; dc2; addflop; bmc3 -F 24 -C 2000"
# The unbounded provers. The first suits free data, and the second a few thousand states of control.
INDUCTION = "addflop; pdr -T {limit}"
REACHABILITY = "scorr; dc2; &get; &reachy -T {limit}"
EQUIVALENCE = "dprove -T {limit}"  # for two forms of one pipeline of arithmetic
PROVED, FAILED, UNDECIDED = "proved", "failed", "undecided"

# Undefined values and registers without an initial value become free inputs, so a proof holds for them all.
_TO_GATES = [
    "memory_map -formal",
    "setundef -undriven -anyseq",
    "opt -keepdc -fast",
    "chformal -lower",
    "techmap",
    "opt -keepdc -fast",
    "dffunmap",
    "setundef -anyseq",
    "formalff -clk2ff",
    "simplemap",
    "aigmap",
    "opt_clean",
]


@dataclass(frozen=True)
class Verdict:
    """The outcome of one run of the prover."""

    status: str
    seconds: float


def under_proof(dut: Dut, top: str, parameters: Parameters) -> Dut:
    """A stream module inside one of the property modules."""
    shared = [
        "sq_free_source.sv",
        "sq_stream_rules.sv",
        "sq_table_player.sv",
        "stream_ports.svh",
        "seen_ports.svh",
    ]
    return replace(
        dut.inside(top, parameters), sources=[PROPERTIES / name for name in (f"{top}.sv", *shared)]
    )


def write_model(name: str) -> str:
    """The Yosys command that writes the design's gates and assertions for ABC."""
    return f"write_aiger -zinit -no-startoffset -map {name}.map -ywmap {name}.json {name}.aig"


def prepare(top: Dut, folder: Path) -> float:
    """Write `top` into `folder` as two models, `asserts` and `covers`. Returns the CPU seconds taken."""
    script = [
        *elaborate(top, folder, "-formal"),
        f"prep -flatten -nordff -top {top.module}",
        "expose -input t:$anyseq %co1 t:$anyseq %d",  # as ports, a counterexample lists their values
        "write_rtlil design.il",
        *_TO_GATES,
        "design -save gates",
        "chformal -cover -remove",
        write_model("asserts"),
        "design -load gates",
        "chformal -assert -remove",
        "techmap -map cover_as_assert.map",
        "techmap",
        "aigmap",
        write_model("covers"),
    ]
    (folder / "cover_as_assert.map").write_text((PROPERTIES / "cover_as_assert.sv").read_text())
    return run_yosys(script, folder).seconds


def labels(model: str, folder: Path) -> list[str]:
    """The label of each statement in a model, in ABC's order."""
    paths = json.loads((folder / f"{model}.json").read_text())["asserts"]
    return [path[-1].lstrip("\\").rpartition(".")[2] for path in paths]


def prove(model: str, folder: Path, engines: Sequence[str], limit: int) -> Verdict:
    """Try each of ABC's `engines` on a model's assertions, for up to `limit` seconds, until one decides."""
    total = 0.0
    for engine in engines:
        try:
            log, seconds = _abc(model, f"{engine.format(limit=limit)}; print_status", folder)
        except SquashError:  # The BDD engine may crash when it runs out of time.
            continue
        total += seconds
        if status := re.search(r"(?m)^Status = ([01])", log):
            return Verdict(PROVED if status[1] == "1" else FAILED, total)
    return Verdict(UNDECIDED, total)


def reach(model: str, folder: Path) -> tuple[set[int], float]:
    """The numbers of the statements that some run from reset trips within a bounded time."""
    log, taken = _abc(model, f"addflop; bmc3 -a -x -F {_COVER_CLOCKS}", folder)
    return {int(number) for number in re.findall(r"Output +(\d+) was asserted", log)}, taken


def counterexample(folder: Path) -> tuple[str, int, bytes]:
    """For assertions that fail: the first to do so, the clock on which it does, and the run as VCD."""
    log, _ = _abc("asserts", "addflop; pdr; write_cex -a asserts.aiw", folder)
    output, clock = re.findall(r"Output +(\d+) .*was asserted in frame +(\d+)", log)[0]
    script = ["read_rtlil design.il", "chformal -remove"]
    run_yosys([*script, "sim -r asserts.aiw -map asserts.map -clock clk -vcd trace.vcd"], folder, "trace")
    return labels("asserts", folder)[int(output)], int(clock), (folder / "trace.vcd").read_bytes()


def _abc(model: str, commands: str, folder: Path) -> tuple[str, float]:
    command = [str(tools.find("yosys-abc")), "-s", "-c", f"read_aiger {model}.aig; strash; {commands}"]
    seconds = run_program(model, command, folder).seconds
    return (folder / f"{model}.log").read_text(), seconds
