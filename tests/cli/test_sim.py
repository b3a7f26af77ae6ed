import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from squash_model import paths
from squash_tb import tools


@pytest.mark.xdist_group("full_size")
def test_the_full_size_datapath_classifies_the_photographs(squash):
    status, table, _ = squash("sim", "--unit", "cnn3")
    datapath = json.loads(Path("build/sim/results.json").read_text())["datapath"]
    assert (status, datapath["mismatches"], datapath["channels"]) == (0, 0, [3, 32, 32, 64])
    assert datapath["clocks_per_frame"] <= 1050
    assert 0 < datapath["mean_error"] < 0.25
    assert "cat" in [row["class"] for row in datapath["predictions"]] and "PASS" in table
    assert Path("build/sim/report.html").exists()
    assert "no class that the network knows: astronaut.jpg, coffee.jpg, rocket.jpg." in table


@pytest.mark.parametrize(
    ("unit", "file", "right", "wrong"),
    [
        ("cnn3", "network/sq_pool_1d.v", "code > so_far", "code < so_far"),
        ("shift_tanh", "activation/sq_activation_axis.v", "= s_axis_tdata[", "= ~s_axis_tdata["),
    ],
)
def test_broken_rtl_fails_with_a_replay(squash, tmp_path, monkeypatch, unit, file, right, wrong):
    shutil.copytree(paths.RTL, tmp_path / "rtl")
    monkeypatch.setattr(paths, "RTL", tmp_path / "rtl")
    (paths.RTL / file).write_text((paths.RTL / file).read_text().replace(right, wrong))
    status, table, error = squash("sim", "--sim", "icarus", "--unit", unit, "--limit", "1", "--seed", "3")
    assert status == 1 and "FAIL" in table
    assert "first bad sample" in error and "squash sim --sim icarus --seed 3 " in error
    assert f" --unit {unit} " in error
    assert json.loads(Path("build/sim/results.json").read_text())["passed"] is False


def test_waves_come_with_their_layouts(squash, monkeypatch):
    monkeypatch.setattr("squash_tb.waves.open_viewer", lambda fst: False)
    status, text, _ = squash("waves", "--unit", "shift_tanh", "--sim", "icarus")
    assert status == 0 and "gtkwave build/waves/shift_tanh" in text
    assert {file.suffix for file in Path("build/waves").glob("shift_tanh*")} >= {".fst", ".gtkw", ".sucl"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--unit", "cosine"], "unknown unit 'cosine'"),
        (["--sim", "vcs"], "unknown simulator 'vcs'"),
        (["--images", "small.npy"], "shape (1, 3, 8, 8)"),
        (["--images", "nothing"], "nothing does not exist"),
        (["--model", "nothing.onnx"], "nothing.onnx"),
        (["--model", "short.onnx"], "short.onnx"),
    ],
)
def test_bad_input(squash, words, message):
    np.save("small.npy", np.zeros((1, 3, 8, 8), np.uint8))
    Path("short.onnx").write_bytes((paths.EXAMPLES / "cifar10.onnx").read_bytes()[:50_000])
    Path("build/sim").mkdir(parents=True)
    for earlier in ("results.json", "report.html"):
        Path("build/sim", earlier).write_text("PASS")
    status, _, error = squash("sim", *words)
    assert status == 1 and message in error
    assert list(Path("build/sim").iterdir()) == []


def test_the_weights_file_instantiates_sq_cnn3(squash):
    assert squash("weights", "-o", "cifar10.vh")[0] == 0
    Path("top.v").write_text('module top; sq_cnn3 #(\n`include "cifar10.vh"\n) cnn (); endmodule\n')
    folders = [flag + str(folder) for folder in paths.RTL.iterdir() for flag in ("-y", "-I")]
    subprocess.run([tools.find("iverilog"), "-g2005", "-tnull", *folders, "top.v"], check=True)
    assert "not squash's" in squash("weights", "-o", "top.v")[2]


def test_make_passes_a_file_name_as_it_is():
    name = "no such `touch x`; $(shell touch x) 'file\""
    done = subprocess.run(
        ["make", "-o", "setup", "sim", "ARGS=", f"IMAGES={name}"],
        cwd=paths.CHECKOUT,
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0 and f"{name} does not exist" in done.stderr
    assert not (paths.CHECKOUT / "x").exists()
