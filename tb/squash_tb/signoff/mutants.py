"""Faults from Yosys's `mutate`: lists them, builds them behind a select input, and proves them harmless."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from squash_tb.cases.case import StreamCase
from squash_tb.dut import Dut
from squash_tb.formal import prover
from squash_tb.synthesis.yosys import elaborate, run_yosys

_CANDIDATES = 1500  # from each design
_SELECT_BITS = 16
_PROOF_SECONDS = 20
# The first decides most faults, for about the cost of one simulation. The others may take minutes.
QUICK = ["addflop; &get; &scorr; &dc2; &put; addflop; bmc3 -F 24 -C 500"]
THOROUGH = [prover.SEARCH, prover.REACHABILITY, f"scorr; dc2; {prover.INDUCTION}"]
# A fault on these would change the clocking or a memory's kind, which no edit of the logic does.
_FIXED_PORTS = {"CLK", "WR_CLK", "RD_CLK", "RD_EN", "RD_ARST", "RD_SRST"}


@dataclass(frozen=True)
class Mutant:
    """One bit of one cell's port inverted, stuck, or XORed with another of the port's bits."""

    file: str
    line: int
    change: str  # in words
    options: dict[str, str]  # for Yosys's mutate
    operator: str  # what its cell is in the source, whatever the parameters


@dataclass(frozen=True)
class Original:
    """A design as word-level cells, and the faults that it could hold."""

    module: str
    rtlil: str
    cells: int
    candidates: list[Mutant]
    operators: dict[str, tuple[str, dict[str, int]]]  # a cell for each operator, and its ports' widths

    def adopt(self, mutant: Mutant) -> Mutant | None:
        """Another design's fault, on the same bit of the same operator of the source, if that is here too."""
        if mutant.operator not in self.operators:
            return None
        cell, widths = self.operators[mutant.operator]
        highest = max(int(mutant.options.get(bit, 0)) for bit in ("-portbit", "-ctrlbit"))
        if highest >= widths[mutant.options["-port"]]:
            return None
        return replace(mutant, options=mutant.options | {"-module": self.module, "-cell": cell})


def list_mutants(dut: Dut, seed: int) -> Original:
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        folder = Path(name)
        script = [
            *elaborate(dut, folder),
            "proc -noopt",
            "write_json unoptimised.json",
            f"prep -flatten -nordff -nokeepdc -top {dut.module}",
            "setundef -undriven -zero",
            "opt_clean -purge",
            f"mutate -list {_CANDIDATES} -seed {seed} -o mutants.txt",
            "write_rtlil original.il",
            "write_json original.json",
        ]
        run_yosys(script, folder)
        cells = json.loads((folder / "original.json").read_text())["modules"][dut.module]["cells"]
        ordinals = _ordinals(json.loads((folder / "unoptimised.json").read_text())["modules"])
        commands = (folder / "mutants.txt").read_text().splitlines()
        rtlil = (folder / "original.il").read_text()
    operators = {}
    for name, cell in cells.items():
        ordinal = ordinals.get(name.rpartition(".")[2], "")
        cell["operator"] = f"{cell['type']} {cell['attributes'].get('src')} {ordinal}"
        operators[cell["operator"]] = name, {port: len(bits) for port, bits in cell["connections"].items()}
    candidates = [mutant for command in commands if (mutant := _parse(command, cells))]
    return Original(dut.module, rtlil, len(cells), candidates, operators)


def _ordinals(modules: dict[str, dict]) -> dict[str, str]:
    """One `if` or `always` makes a multiplexer or a register for each signal. Which of them is each cell?"""
    siblings = defaultdict(list)
    for module, content in modules.items():
        for name, cell in content["cells"].items():
            if made := re.fullmatch(r"\$proc(?:mux|dff)\$(\d+)", name):
                siblings[module, cell["attributes"].get("src")].append((int(made[1]), name))
    return {
        name: f"{number} of {len(group)}"
        for group in siblings.values()
        for number, (_, name) in enumerate(sorted(group), 1)
    }


def _parse(command: str, cells: dict[str, dict]) -> Mutant | None:
    words = command.split()
    given = dict(zip(words[1::2], words[2::2], strict=True))
    cell = cells[given["-cell"]]
    place = re.search(r"(sq_\w+\.vh?):([1-9]\d*)", cell["attributes"].get("src", ""))
    if not place or given["-port"] in _FIXED_PORTS:
        return None
    wire = f" ({given['-wire']}[{given['-wirebit']}])" if "-wire" in given else ""
    change = f"{given['-mode']} on {cell['type']} {given['-port']}[{given['-portbit']}]{wire}"
    needed = ("-mode", "-module", "-cell", "-port", "-portbit", "-ctrlbit")
    return Mutant(
        place[1], int(place[2]), change, {k: given[k] for k in needed if k in given}, cell["operator"]
    )


def with_mutants(original: Original, mutants: Sequence[Mutant]) -> Dut:
    """One design that holds every fault. The plusarg +mutant=N switches on the Nth, and 0 none."""
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        folder = Path(name)
        (folder / "original.il").write_text(original.rtlil)
        options = (" ".join(f"{name} {value}" for name, value in each.options.items()) for each in mutants)
        script = [
            "read_rtlil original.il",
            *(f"mutate -ctrl mutant {_SELECT_BITS} {n} {each}" for n, each in enumerate(options, 1)),
            "delete -port w:mutant",
            "write_verilog -noattr mutated.v",
        ]
        run_yosys(script, folder)
        body, end, _ = (folder / "mutated.v").read_text().rpartition("endmodule")
    text = f"{body}  sq_mutant_select select (.mutant(mutant));\n{end}\n"
    return Dut(
        original.module, sources=[prover.PROPERTIES / "sq_mutant_select.sv"], texts={"mutated.v": text}
    )


def compare(case: StreamCase, mutated: Dut, numbers: Sequence[int], engines: Sequence[str]) -> list[str]:
    """For each numbered fault, whether copies of `mutated` with and without it are proved to look alike.

    Both start from zero in every register. Resets at any later time cover the other reachable states.
    """
    if not numbers:
        return []
    miter = prover.under_proof(
        mutated, "sq_prove_same", {"IN_W": case.source.width, "OUT_W": case.sink.width}
    )
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        folder = Path(name)
        script = [
            *elaborate(miter, folder, "-formal"),
            "proc; flatten; hierarchy -purge_lib -auto-top",
            f"connect -nomap -nounset -set golden.dut.mutant {_SELECT_BITS}'d0",
            "expose -input w:faulty.dut.mutant",
            "memory_collect; memory_map; chformal -lower; opt_expr; opt_clean; async2sync",
            "aigmap; techmap; dffunmap; setundef -undriven -init -zero",
            "formalff -clk2ff; aigmap; opt_clean -purge",
            "design -save both",
        ]
        for number in numbers:
            script += [
                "design -load both",
                "delete -port w:faulty.dut.mutant",
                f"connect -nomap -nounset -set faulty.dut.mutant {_SELECT_BITS}'d{number}",
                prover.write_model(f"mutant{number}"),
            ]
        run_yosys(script, folder)
        return [prover.prove(f"mutant{number}", folder, engines, _PROOF_SECONDS).status for number in numbers]
