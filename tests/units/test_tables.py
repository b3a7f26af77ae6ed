"""The shipped tables are the search's."""

import pytest

from squash.cli import main
from squash.tables.candidates import candidates
from squash.tables.shipped import tune as tune_shipped
from squash.tables.tune import tune
from squash_model import paths
from squash_model.units import shipped as library
from squash_model.units.pieces import SHAPES_FILE, TABLES_FILE, Curve, Shape, shipped


def test_shipped_tables_are_what_the_search_writes(tmp_path):
    assert main(["tables", "-o", str(tmp_path)]) == 0
    for name in (SHAPES_FILE, TABLES_FILE, library.SHAPES_FILE, library.TABLES_FILE):
        assert (tmp_path / name).read_text() == (paths.RTL / "activation" / name).read_text()


def test_tuning_finds_the_shipped_shape():
    curve = Curve(False, 10)
    assert tune(curve, seeds=5, syntheses=2).shape == shipped()[curve].shape


def test_the_search_finds_a_shipped_piecewise_table():
    assert tune_shipped(2006, syntheses=1).parameters == library.tables()[2006].parameters


def test_too_few_pieces_have_no_candidates():
    assert candidates(Curve(False, 12), Shape(zones=4, piece_w=4, terms=9, guard=5, slope_w=12)) is None


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--tune", "3"], "no table 3"), (["--seeds", "0"], "at least 1")]
)
def test_bad_arguments(arguments, message, tmp_path, capsys):
    assert main(["tables", "-o", str(tmp_path), *arguments]) != 0
    assert message in capsys.readouterr().err
