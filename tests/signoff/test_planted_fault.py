"""One wrong handshake, planted in a copy of the RTL, must fail both the proofs and the regression."""

import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from squash_model import paths
from squash_tb import tools


@pytest.fixture
def squash(tmp_path):
    """Runs the command on a checkout whose FIFO drops its output beat without waiting for ready."""
    for folder in ("rtl", "model"):
        shutil.copytree(paths.CHECKOUT / folder, tmp_path / folder)
    fifo = tmp_path / "rtl/stream/sq_fifo.v"
    right = "m_axis_tvalid <= pop || (m_axis_tvalid && !m_axis_tready);"
    assert right in fifo.read_text()
    fifo.write_text(fifo.read_text().replace(right, "m_axis_tvalid <= pop;"))
    environment = tools.environment() | {"PYTHONPATH": str(tmp_path / "model"), "SQUASH_TOOLS": "path"}

    def run(*arguments):
        command = [sys.executable, "-m", "squash", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_it_fails_formal(squash, tmp_path):
    done = squash("formal", "--only", "fifo-2-2")
    assert done.returncode == 1 and "valid_is_held fails" in done.stdout
    assert (tmp_path / "build/formal/fifo-2-2.vcd").is_file()


def test_it_fails_regress_and_the_replay_line_gives_waves(squash, tmp_path):
    done = squash("regress", "--sim", "icarus", "--seed", "7", "--only", "directed-fifo-4-6")
    assert done.returncode == 1 and "withdrawn before it was taken" in done.stdout
    assert ElementTree.parse(tmp_path / "build/regress/junit.xml").find("testsuite").get("failures") == "1"

    replayed = squash(*shlex.split(re.search(r"replay with waves: squash (.*)", done.stdout)[1]))
    clock = re.search(r"at clock \d+", done.stdout)[0]
    assert replayed.returncode == 1 and clock in replayed.stdout
    assert [file.stat().st_size > 0 for file in (tmp_path / "build/regress/waves").glob("*.fst")] == [True]
