import json
from dataclasses import replace

import pytest

from squash.cli import main
from squash_model import units
from squash_tb.cases import catalogue, stream_cases
from squash_tb.options import Options
from squash_tb.signoff import gates


@pytest.mark.parametrize(
    "family, simulator, name", [("ice40", "verilator", "shift_tanh*"), ("xc7", "icarus", "requantise-dsp")]
)
def test_a_slice_of_the_netlists_matches_the_model(tmp_path, family, simulator, name):
    assert main(["gates", "--only", name, "--family", family, "--sim", simulator, "-o", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "gates.json").read_text())["simulations"] == 1


def test_every_unit_is_simulated_as_gates():
    duts = [case.dut for case in catalogue.for_gates()]
    assert {dut.parameters.get("FUNCTION") for dut in duts} >= set(units.FUNCTIONS)
    assert {dut.module for dut in duts} >= {"sq_cri_iterative", "sq_neuron", "sq_cnn3", "squash_top"}


def test_a_missing_reset_shows_as_x_although_the_real_flip_flops_start_at_zero():
    case = stream_cases.fifo(2, 1)
    source = case.dut.files["sq_fifo.v"]
    assert "!rst && " in source
    broken = replace(case, dut=replace(case.dut, texts={"sq_fifo.v": source.replace("!rst && ", "")}))
    assert not gates.check([case], ["ice40"], [Options("icarus")]).problems
    assert "X or Z" in gates.check([broken], ["ice40"], [Options("icarus")]).problems[0]
