import json
from dataclasses import replace

import numpy as np
import pytest

from squash.cli import main
from squash_tb.cases import stream_cases
from squash_tb.options import Options
from squash_tb.signoff import coverage

FIFO = stream_cases.fifo(4, 6)
ZEROS = replace(FIFO, draw=lambda rng, frames: np.zeros((frames, 16), int))


def test_a_slice_of_the_rtl_reaches_the_marks(tmp_path):
    assert (
        main(["coverage", "--only=fifo-4-6", "--file=sq_fifo.v", "--file=sq_counter.v", "-o", str(tmp_path)])
        == 0
    )
    rows = json.loads((tmp_path / "coverage.json").read_text())["rows"]
    assert [row["file"] for row in rows] == ["sq_counter.v", "sq_fifo.v"]
    assert all(row["lines"] > 3 and row["line %"] == 100 and row["toggle %"] >= 95 for row in rows)


def test_weak_stimulus_and_a_file_in_no_case_both_fail():
    fifo, pad = sorted(coverage.check([ZEROS], Options(), ["sq_fifo.v", "sq_pad.v"]).problems)
    assert "sq_fifo.v: toggle coverage is" in fifo and "m_axis_tdata[" in fifo
    assert pad == "sq_pad.v is in no case"


@pytest.mark.parametrize(
    "match, problems", [("tdata|ram", []), ("no_such_signal", ["toggle coverage", "excuses nothing"])]
)
def test_a_waiver_excuses_what_it_matches_and_must_match_something(tmp_path, monkeypatch, match, problems):
    monkeypatch.setattr(coverage, "WAIVERS", tmp_path / "waivers.toml")
    coverage.WAIVERS.write_text(
        f'[[waiver]]\nfile = "sq_fifo.v"\nkind = "toggle"\nmatch = "{match}"\nreason = "a test"\n'
    )
    found = coverage.check([ZEROS], Options(), ["sq_fifo.v"]).problems
    assert len(found) == len(problems) and all(
        want in text for want, text in zip(problems, found, strict=True)
    )
