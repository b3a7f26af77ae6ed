import subprocess
import sys
from importlib import metadata

import pytest

from squash_model import paths, rtl
from squash_tb import tools

pytest.importorskip("fusesoc")
CORE = paths.RTL.parent / "squash.core"


def test_the_core_lists_every_rtl_file_and_has_the_package_version():
    text = CORE.read_text()
    expected = [
        f"      - {file.relative_to(CORE.parent)}" + ": {is_include_file: true}" * (file.suffix == ".vh")
        for file in sorted(rtl.library().values())
    ]
    assert [line for line in text.splitlines() if line.startswith("      - ")] == expected
    assert f'name: "squash:rtl:squash:{metadata.version("squash-hdl")}"' in text


def test_fusesoc_lints_the_core(tmp_path):
    library = tmp_path / "library"  # FuseSoC would search all of the checkout, with its tools and builds.
    library.mkdir()
    (library / CORE.name).write_text(CORE.read_text())
    (library / "rtl").symlink_to(paths.RTL)
    command = [
        sys.executable,
        "-m",
        "fusesoc.main",
        "--cores-root",
        library,
        "run",
        "--target=lint",
        "squash:rtl:squash",
    ]
    environment = tools.environment("verilator") | {
        f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "CONFIG", "DATA")
    }
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "sq_cnn3" in next(tmp_path.rglob("*.vc")).read_text()
