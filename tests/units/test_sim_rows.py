"""The unit half of `squash sim`."""

import json

import pytest
from PIL import Image

from squash.sim.units import report_sections, simulate_units, unit_table
from squash_model.errors import SquashError
from squash_tb.options import Options


def test_every_unit_is_scored_beside_the_paper(tmp_path):
    rows = json.loads(json.dumps(simulate_units(None, Options(), tmp_path)))
    assert len(rows) == 20 and not any(row["mismatches"] for row in rows)
    for row in rows[:8]:
        assert row["max_error"] == pytest.approx(row["paper_max_error"], rel=0.01)
    assert "3.78e-02" in unit_table(rows)
    curves = report_sections(rows, tmp_path)["curves"]
    assert len(curves) == 6 and all(Image.open(curve["file"]).width > 500 for curve in curves)


def test_the_neuron_needs_no_data_set(tmp_path):
    rows = simulate_units(["neuron"], Options(), tmp_path)
    assert [row["mismatches"] for row in rows] == [0, 0]
    assert all(row["accuracy"] > 0.85 for row in rows)
    assert "test accuracy" in unit_table(rows)


def test_an_unknown_unit_is_named(tmp_path):
    with pytest.raises(SquashError, match="unknown unit 'softmin'"):
        simulate_units(["softmin"], Options(), tmp_path)
