import os
import subprocess
import sys

import pytest

from squash_model.errors import SquashError
from squash_tb import provision


def test_an_old_simulator_is_named(tmp_path):
    fake = tmp_path / "verilator"
    fake.write_text("#!/bin/sh\necho 'Verilator 5.006 2023-01-22'\n")
    fake.chmod(0o755)
    variables = {**os.environ, "PATH": str(tmp_path), "SQUASH_TOOLS": "path"}
    command = [sys.executable, "-m", "squash", "lint"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == f"error: {fake} is version 5.006, and squash needs verilator 5.036 or later\n"


def test_an_interrupted_install_is_done_again(tmp_path, monkeypatch):
    def cut_short(prefix):
        (prefix / "bin").mkdir()
        (prefix / "bin" / "half").touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(provision, "_link_packages", cut_short)
    with pytest.raises(KeyboardInterrupt):
        provision.install(tmp_path / "eda")
    assert not provision.installed(tmp_path / "eda")

    monkeypatch.setattr(provision, "_link_packages", lambda prefix: (prefix / "bin").mkdir())
    provision.install(tmp_path / "eda")
    assert provision.installed(tmp_path / "eda")
    assert not (tmp_path / "eda" / "bin" / "half").exists()
    assert not provision.installed((tmp_path / "eda").rename(tmp_path / "moved"))


def test_a_space_in_the_path(tmp_path):
    with pytest.raises(SquashError, match="space"):
        provision.install(tmp_path / "my tools")


def test_a_finished_install_survives_a_crash_in_pythons_shutdown(tmp_path):
    stamp, text = provision._stamp(tmp_path.resolve())
    stamp.write_text(text)
    script = "import atexit, os, runpy; atexit.register(os.abort); "
    script += "runpy.run_module('squash_tb.provision', run_name='__main__')"
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0
