"""What squash compile leaves on disk."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from squash.design import Design, folder
from squash_tb import tools


def contents(path="d"):
    return {file.name: file.read_bytes() if file.is_file() else None for file in Path(path).iterdir()}


def test_compiling_is_deterministic(squash, tiny):
    assert squash(*tiny)[0] == 0
    subprocess.run(
        [sys.executable, "-m", "squash", *tiny, "-o", "elsewhere"], check=True, capture_output=True
    )
    assert contents() == contents("elsewhere")


def test_the_folder_stands_alone_and_builds_from_another(squash, tiny, tmp_path):
    _, report, _ = squash(*tiny, "--top", "my_net")
    assert "Softmax is applied on the host" in report
    sources = Path("d/files.f").read_text().split()
    assert "my_net.v" in sources and all("/" not in name for name in sources)
    output = json.loads(Path("d/manifest.json").read_text())["output"]
    assert output["lanes"] == 1 and output["lane_bits"] % 8 == 0

    files, variables = [f"d/{name}" for name in sources], tools.environment()
    for command in (
        ["verilator", "--lint-only", "-Wall", "-Id", "--top-module", "my_net", *files],
        ["iverilog", "-g2005", "-Id", "-s", "my_net", "-o", "built", *files],
        ["yosys", "-q", "-p", f"read_verilog -Id {' '.join(files)}; hierarchy -check -top my_net"],
        [
            sys.executable,
            "-m",
            "fusesoc.main",
            "--cores-root",
            "d",
            "run",
            "--target",
            "lint",
            "squash:design:my_net",
        ],
    ):
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_models_names_never_reach_the_code(squash, tiny):
    squash(*tiny)
    for name, content in contents().items():
        assert name in ("model.onnx", "network.zip", "manifest.json") or b"<b>" not in content


@pytest.mark.parametrize("top", ["module", "a b", "x;y", "1st", "sq_fifo", "../x", ""])
def test_a_bad_top_name(squash, tiny, top):
    status, _, error = squash(*tiny, "--top", top)
    assert status == 1 and repr(top) in error and not Path("d").exists()


def test_recompiling_removes_only_its_own_unchanged_files(squash, tiny):
    squash(*tiny)
    Path("d/notes.txt").write_text("mine")
    Path("d/sq_counter.v").write_text("// my edit")
    status, report, _ = squash(*tiny, "--clocks-per-frame", 42)
    assert status == 0 and "sq_counter.v.edited" in report
    found = contents()
    assert (found["notes.txt"], found["sq_counter.v.edited"]) == (b"mine", b"// my edit")
    assert found.keys() - Design.open("d").manifest["files"].keys() == {
        "notes.txt",
        "sq_counter.v.edited",
        "manifest.json",
    }


@pytest.mark.parametrize("name", ["files.f", "manifest.json", "squash_top.v"])
def test_a_users_file_is_never_overwritten(squash, tiny, name):
    Path("d").mkdir()
    Path("d", name).write_text("{}")
    status, _, error = squash(*tiny)
    assert status == 1 and name in error
    assert contents() == {name: b"{}"}


def test_a_manifest_cannot_point_outside_its_folder(squash, tiny):
    squash(*tiny)
    manifest = json.loads(Path("d/manifest.json").read_text())
    manifest["files"]["../images.npy"] = folder.fingerprint(Path("images.npy").read_bytes())
    Path("d/manifest.json").write_text(json.dumps(manifest))
    assert squash(*tiny)[0] == 1
    assert Path("images.npy").exists()


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
def test_a_compile_that_dies_leaves_a_whole_design(squash, tiny, monkeypatch, method):
    squash(*tiny)
    squash(*tiny, "--bits", "5", "-o", "new")
    old, calls, real = contents(), [], getattr(Path, method)

    def dying(*arguments):
        calls.append(1)
        if len(calls) == 6:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, dying)
        status, _, error = squash(*tiny, "--bits", "5")
    assert status == 1 and "No space" in error
    Design.open("d")
    assert contents() == (old if method == "write_bytes" else contents("new"))


@pytest.mark.parametrize(
    ("damage", "message"), [(Path.unlink, "is missing"), (lambda f: f.write_text("."), "is short")]
)
def test_a_missing_or_short_weight_file(squash, tiny, damage, message):
    squash(*tiny)
    weights = next(Path("d").glob("squash_top_*.vh"))
    damage(weights)
    status, _, error = squash("run", "d", "--images", "images.npy", "--engine", "icarus", "-o", "out.npy")
    assert status == 1 and f"{weights} {message}" in error
    assert sorted(file.name for file in Path().iterdir()) == ["d", "images.npy", "tiny.onnx"]


def test_a_later_format_is_refused(squash, tiny):
    squash(*tiny)
    manifest = json.loads(Path("d/manifest.json").read_text())
    Path("d/manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    assert "format version 99" in squash("verify", "d", "--images", "images.npy")[2]
