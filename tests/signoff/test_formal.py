import json
from dataclasses import replace

import pytest

from squash.cli import main
from squash_model import rtl, units
from squash_tb.cases import stream_cases
from squash_tb.dut import Dut
from squash_tb.formal import proofs
from squash_tb.signoff import formal
from squash_tb.signoff.names import pick

QUICK = ["register_slice-2", "fifo-2-3", "shift_tanh-4.2*", "window", "max-pool", "serial", "add3-xc7-3*"]


def edited(proof, file, old, new):
    assert proof.top.files[file].count(old) == 1
    return replace(
        proof,
        top=replace(proof.top, texts={**proof.top.files, file: proof.top.files[file].replace(old, new)}),
    )


def test_a_slice_of_the_proofs_holds(tmp_path):
    names = [*QUICK, "monotonic-shift_tanh*"]
    assert main(["formal", "--out", str(tmp_path), *(f"--only={name}" for name in names)]) == 0
    result = json.loads((tmp_path / "formal.json").read_text())
    assert result["passed"] and [row["result"] for row in result["rows"]] == ["proved"] * len(names)
    replayed = [row["proof"] for row in result["rows"] if row["data"] == "fixed frames"]
    assert replayed == ["window", "max-pool", "serial"]
    assert (result["any_data"], result["fixed_frames"]) == (5, 3)


def test_every_promise_of_monotonicity_and_every_xc7_leaf_has_a_proof():
    tops = [proof.top for proof in proofs.proofs()]
    proved = {top.parameters["FUNCTION"] for top in tops if top.module == "sq_prove_monotonic"}
    assert proved == {name for name, unit in units.FUNCTIONS.items() if unit.monotonic}
    leaves = {name for name, file in rtl.library().items() if 'FAMILY == "xc7"' in file.read_text()}
    assert leaves and {f"sq_prove_{name.removeprefix('sq_')}" for name in leaves} <= {
        top.module for top in tops
    }


def test_a_unit_that_is_not_monotonic_is_refuted(tmp_path):
    outcome = formal.check([proofs.monotonic("cri_derivative", out_frac=6, q=1)], tmp_path)
    assert "never_falls fails" in outcome.problems[0]


@pytest.mark.parametrize(
    "name, file, old, new, broken",
    [
        (
            "register_slice-2",
            "sq_register_slice.v",
            "if (s_axis_tready) spare",
            "spare",
            "marked_beat_is_right",
        ),
        (
            "register_slice-2",
            "sq_register_slice.v",
            "m_axis_tready || !m_axis_tvalid",
            "m_axis_tready",
            "makes_progress",
        ),
        (
            "register_slice-2",
            "sq_register_slice.v",
            "m_axis_tvalid <= 1'b0;",
            "",
            "reset_clears_valid|nothing_is_invented",
        ),
        ("gearbox-6-2", "sq_gearbox.v", "advance && last_part", "advance", "beat_is_right"),
    ],
    ids=["changed data", "valid waits for ready", "no reset", "dropped beats"],
)
def test_a_broken_module_fails_with_waves(tmp_path, name, file, old, new, broken):
    (proof,) = pick(proofs.proofs(), [name])
    outcome = formal.check([edited(proof, file, old, new)], tmp_path)
    assert any(f"{label} fails on clock" in outcome.problems[0] for label in broken.split("|"))
    assert "m_axis_tvalid" in (tmp_path / f"{name}.vcd").read_text()


def test_a_proof_of_the_control_alone_misses_wrong_values_but_not_lost_beats(tmp_path):
    proof = proofs.in_sequence(stream_cases.gearbox(3, 1), data=proofs.CONTROL_ONLY)
    wrong = edited(proof, "sq_register_slice.v", "if (s_axis_tready) spare", "spare")
    lossy = edited(proof, "sq_gearbox.v", "advance && last_part", "advance")
    outcome = formal.check([wrong, lossy], tmp_path)
    assert [row["result"] for row in outcome.rows] == ["proved", "failed"]
    assert (outcome.figures["control_only"], outcome.figures["fixed_frames"]) == (1, 0)


def test_a_proof_whose_cover_statement_is_out_of_reach_is_vacuous(tmp_path):
    too_roomy = proofs.in_order(stream_cases.register_slice(1), capacity=3, latency=1)
    assert "no run reaches module_fills" in formal.check([too_roomy], tmp_path).problems[0]


@pytest.mark.parametrize(
    "statements", ["a: assert (x || !x);", "a: assert (x || !x); if (x && !x) c: cover (x);"]
)
def test_a_proof_without_a_live_cover_statement_fails(tmp_path, statements):
    text = f"module top (input wire clk, input wire x); always @* begin {statements} end endmodule"
    assert formal.check([proofs.Proof("empty", Dut("top", {}, (), {"top.v": text}))], tmp_path).problems
