import json
from dataclasses import replace

import numpy as np
import pytest

from squash.cli import main
from squash_tb.cases import stream_cases
from squash_tb.formal import prover
from squash_tb.launcher import Options, SimulationError
from squash_tb.signoff import mutants, mutation

SLICE = stream_cases.register_slice(2)
ICARUS = Options("icarus", waves=False, seed=1)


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
    class Blind(stream_cases.StreamCase):
        def play(self, *_):
            return 0

    monkeypatch.setenv("SQUASH_JOBS", "1")
    monkeypatch.setattr(mutation, "_HOSTS", 1)
    outcome = mutation.check([Blind(**vars(SLICE)), stream_cases.register_slice(3)], 6, ICARUS)
    assert 0 < outcome.figures["caught_in_another_case"] == outcome.figures["caught"] < 6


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
    assert mutants.compare(case, mutated, [1, 2]) == [prover.PROVED, prover.FAILED]
