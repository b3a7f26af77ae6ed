"""`squash score` on cores of many styles, and on cores that must not pass."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import squash
from squash.cli import main
from squash_model import rtl, units
from squash_model.errors import SquashError

CORES = Path(__file__).parent / "cores"


def ramp(x):
    return np.clip(x / 4 + 1 / 2, 0, 1)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def score(file, top=None, simulator="icarus", **settings):
    return squash.score(CORES / file, ramp, "Q3.4", "UQ1.6", top=top, simulator=simulator, **settings)


STYLES = [
    ("old_style.v", None, {}, 0, "logic is the input; final is the output"),
    ("packaged.sv", None, {"parameters": {"STAGES": 40}}, 40, "rst_ni is the reset, active low"),
    ("with space/rom core.v", None, {}, 1, "with space/upper.hex"),
    ("styles.v", "nameless", {"ties": {"k": 2}}, 1, "p is the clock; q is the reset, active low"),
    ("styles.v", "misnamed", {}, 1, "Reset is the reset, active low"),
    ("styles.v", "valid_only", {}, 2, "o_valid marks an output"),
    ("styles.v", "axis", {}, 1, "defaults: s_axis_tlast"),
    ("styles.v", "start_done", {}, 9, "one input at a time"),
    ("styles.v", "dropping", {}, 9, "it drops some"),
    ("styles.v", "out_of_step", {"hold": 3}, 2, "clk is the clock"),
]


@pytest.mark.parametrize(("file", "top", "settings", "latency", "said"), STYLES)
def test_a_right_core_has_no_error_in_any_style(file, top, settings, latency, said):
    result = score(file, top, **settings)
    assert (result["max_error"], result["latency"], result["inputs"], result["notes"]) == (
        0,
        latency,
        256,
        [],
    )
    assert result["passed"] and result["monotonic"] and said in " ".join(result["assumed"])


def test_the_figures_the_gate_and_the_replay(capsys):
    Path("mine.py").write_text("def ramp(x): return (x / 4 + 1 / 2).clip(0, 1)\n")
    words = [
        "score",
        str(CORES / "faults.v"),
        "--top",
        "dent",
        "--function",
        "mine.py:ramp",
        "--sim",
        "icarus",
    ]
    words += ["--in", "Q3.4", "--out", "UQ1.6", "--between", "-1", "0.95", "--json", "--max-error"]
    assert main([*words, str(3 / 64)]) == 0
    result = json.loads(capsys.readouterr().out)
    expected = {"inputs": 32, "max_error": 3 / 64, "max_error_steps": 3, "average_error": 3 / 64 / 32}
    expected |= {"worst_input": 0.5, "monotonic": False, "backward_steps": 1, "first_backward_input": 0.5}
    assert {name: result[name] for name in expected} == expected
    assert re.search(r"PASS(?s:.*)data:image/png", Path("build/score/report.html").read_text())

    assert main([*words, "0.04"]) == 1
    error = capsys.readouterr().err
    assert re.search(r"x = 0.5 \(code 8\) gives 0.578125, and the truth is 0.625, at clock \d+", error)
    assert "build/score/dent.fst" in error and "FAIL" in Path("build/score/report.html").read_text()
    Path("build/score/dent.fst").unlink()
    assert main(shlex.split(re.search("replay with waves: squash (.*)", error)[1])) == 1
    assert Path("build/score/dent.fst").exists()

    assert main([*words, "1", "--tie", "nothing"]) == 1
    assert not Path("build/score/score.json").exists() and not Path("build/score/report.html").exists()


def test_x_outputs_are_counted_and_fail(simulator):
    result = score("faults.v", "holes", simulator)
    assert (result["passed"], result["x_outputs"], result["max_error"]) == (False, 5, 0)
    assert "x = 6.3125 (code 101) gives X or Z" in result["failure"]


def test_a_pipeline_whose_stages_are_out_of_step():
    with pytest.raises(SquashError, match=r"--hold 3.*--latency 2"):
        score("styles.v", "out_of_step")
    result = score("styles.v", "out_of_step", latency=2)
    assert result["max_error"] == 1 and "depends on earlier inputs" in result["notes"][0]


@pytest.mark.parametrize(
    ("top", "settings", "message"),
    [
        ("undriven", {}, "never drives y: it is X or Z"),
        ("stuck", {"ties": {"off": 1}}, "never drives y: it stays at 0"),
        ("silent", {}, "does not answer start on done"),
        ("endless", {"timeout": 3}, "endless hangs"),
        ("forgetful", {}, r"gone.hex(?s:.*)--include"),
        ("incomplete", {}, r"does not build:\nfaults.v:\d+: .*absent"),
    ],
)
def test_a_core_that_cannot_be_scored(top, settings, message):
    with pytest.raises(SquashError, match=message):
        score("faults.v", top, **settings)


def test_our_own_unit_scores_as_its_twin_does():
    codes = np.arange(-(1 << 15), 1 << 15)
    errors = np.abs(units.twin("tanh", codes, 16, 12, 12) / 4096 - np.tanh(codes / 4096))
    result = squash.score(rtl.library()["sq_tanh"], "tanh", "Q3.12", "Q0.12", parameters={"PIPELINE": 1})
    assert (result["max_error"], result["average_error"]) == pytest.approx((errors.max(), errors.mean()))
    assert result["latency"] > 1 and result["monotonic"]


def test_a_core_beside_our_smallest_unit():
    settings = {"simulator": "icarus", "synth": "ice40"}
    result = squash.score(CORES / "old_style.v", "sigmoid", "Q3.4", "UQ1.6", **settings)
    core, ours = result["area"]["core"], result["area"]["ours"]
    assert 5 < core["luts"] < 40 and core["flip_flops"] == 0 and ours["luts"] > 0
    assert ours["max_error"] <= core["max_error"] == pytest.approx(0.1192, abs=1e-4)


def test_a_core_beside_a_generated_unit_for_the_users_own_function():
    area = score("faults.v", "dent", synth="ice40")["area"]
    assert area["ours"]["module"] == "squash unit ramp --in Q3.4 --out UQ1.5"
    assert area["ours"]["max_error"] <= area["core"]["max_error"] == 3 / 64


def test_a_published_core(shared):
    result = squash.score(shared / "cores/Sig_ROM.v", "sigmoid", "Q4.5", "UQ1.15", simulator="icarus")
    assert (result["latency"], result["max_error"]) == (1, pytest.approx(3.05e-5, rel=0.01))
