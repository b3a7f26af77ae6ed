import json
import re
from dataclasses import replace

import numpy as np
import pytest

from squash.cli import main
from squash_tb.cases import stream_cases
from squash_tb.formal import prover
from squash_tb.launcher import Options, SimulationError
from squash_tb.signoff import mutants, mutation

SLICE = stream_cases.register_slice(2)
FIFO_LINES = stream_cases.fifo(1, 4).dut.files["sq_fifo.v"].splitlines()
ICARUS = Options("icarus", waves=False, seed=1)


class Blind(stream_cases.StreamCase):
    def play(self, *_):
        return 0


def test_a_slice_of_the_faults_is_caught(tmp_path):
    assert main(["mutate", "--only=gearbox-6-2", "--faults=12", "-o", str(tmp_path)]) == 0
    result = json.loads((tmp_path / "mutate.json").read_text())
    assert result["mutants"] == 12 and result["caught"] + result["harmless"] == 12 and result["caught"] >= 8
    assert {row["file"] for row in result["rows"]} == {"sq_gearbox.v", "sq_counter.v", "sq_register_slice.v"}


def test_a_weak_test_leaves_survivors_and_fails():
    class Weak(stream_cases.StreamCase):
        drives = ("none",)

    outcome = mutation.check([Weak(**vars(SLICE))], 6, ICARUS)
    assert outcome.figures["score"] < mutation.MARK and "below the mark" in outcome.problems[0]
    assert {survivor["fate"] for survivor in outcome.tables["survivors"]} == {"survived"}


def test_a_fault_that_one_case_misses_is_tried_in_the_others(monkeypatch):
    monkeypatch.setenv("SQUASH_JOBS", "1")
    monkeypatch.setattr(mutation, "_HOSTS", 1)
    outcome = mutation.check([Blind(**vars(SLICE)), stream_cases.register_slice(3)], 6, ICARUS)
    assert outcome.figures["caught_in_another_case"] == outcome.figures["caught"] == 6


@pytest.mark.parametrize(
    "others, fate",
    [
        ([stream_cases.fifo(1, 8)], "proved harmless"),
        ([stream_cases.fifo(1, 8), stream_cases.fifo(1, 5)], "caught"),
        ([stream_cases.fifo(1, 8), Blind(**vars(stream_cases.fifo(1, 5)))], "survived"),
    ],
    ids=["harmless in all", "caught in one", "harmful in one"],
)
def test_a_fault_is_harmless_only_if_it_is_so_in_the_other_cases_too(monkeypatch, others, fate):
    """A FIFO that ignores its pointer's wrap still works if its depth is a power of two."""
    line = 1 + next(n for n, text in enumerate(FIFO_LINES) if "one_free = write_wraps ?" in text)

    def ignore_the_wrap(hosts, *_):
        host = next(host for host in hosts if host.case.name == "fifo-1-4")
        choice = next(
            each
            for each in host.original.candidates
            if (each.file, each.line) == ("sq_fifo.v", line) and "$mux" in each.change
        )
        stuck = {"-mode": "const0", "-port": "S", "-portbit": "0"}
        cell = {name: choice.options[name] for name in ("-module", "-cell")}
        return [mutation._Trial(host, replace(choice, options=cell | stuck))]

    monkeypatch.setenv("SQUASH_JOBS", "1")
    monkeypatch.setattr(mutation, "_choose", ignore_the_wrap)
    (row,) = mutation.check([stream_cases.fifo(1, 4), *others], 1, ICARUS).rows
    assert row[fate] == 1


def test_a_register_is_found_again_in_a_design_of_another_size():
    small, large = (mutants.list_mutants(stream_cases.fifo(1, depth).dut, 1) for depth in (3, 11))

    def register(original, mutant):
        cell = original.rtlil.partition(f"cell $dff {mutant.options['-cell']}\n")[2]
        return re.search(r"connect \\Q (\S+)", cell)[1]

    faults = [each for each in small.candidates if each.file == "sq_fifo.v" and "$dff" in each.change]
    pairs = {(register(small, each), register(large, large.adopt(each))) for each in faults}
    assert len(pairs) == 4 and all(here == there for here, there in pairs)


def test_a_test_that_fails_without_a_fault_scores_nothing():
    with pytest.raises(SimulationError, match="values differ"):
        mutation.check([replace(SLICE, model=np.zeros_like)], 1, ICARUS)


def test_the_prover_tells_a_harmless_fault_from_a_harmful_one():
    case = stream_cases.fifo(1, 3)
    original = mutants.list_mutants(case.dut, 1)
    adder = next(
        each for each in original.candidates if each.file == "sq_counter.v" and "$add" in each.change
    )
    place = {"-module": "sq_fifo", "-cell": adder.options["-cell"], "-port": "B", "-portbit": "0"}
    # The counter adds a constant 1, so sticking that bit at 1 changes nothing.
    faults = [replace(adder, options={"-mode": mode, **place}) for mode in ("const1", "const0")]
    mutated = mutants.with_mutants(original, faults)
    assert mutants.compare(case, mutated, [1, 2], mutants.QUICK + mutants.THOROUGH) == [
        prover.PROVED,
        prover.FAILED,
    ]
