"""`squash unit`, and the search behind it."""

import json
from dataclasses import replace

import numpy as np
import pytest

import squash
from squash.cli import main
from squash_model import fit
from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_model.units import truth
from squash_tb.dut import Dut
from squash_tb.lint import lint


def noise(x):
    return np.random.default_rng(0).uniform(-1, 1, x.shape)


@pytest.mark.parametrize(
    ("function", "source", "result"),
    [
        ("sqrt", "UQ0.16", "UQ0.16"),
        ("exp", "Q3.12", "UQ4.12"),
        ("sin", "Q2.13", "Q1.14"),
        ("hard_swish", "Q3.12", "Q3.8"),
        ("elu", "Q3.4", "Q3.12"),
        ("softplus", "Q-2.8", "Q0.10"),
        ("sigmoid", "Q7.0", "UQ1.20"),
        (np.tan, "Q1.10", "Q5.8"),
        (lambda x: np.log(x + 1e-4), "UQ4.8", "Q3.12"),
        (lambda x: 1 / (x - 4.001), "Q2.9", "Q4.8"),
        (lambda x: x > 0.3, "Q3.12", "UQ1.0"),
        (lambda x: 1e300 * x, "Q0.3", "Q0.3"),
        (np.negative, "Q0.0", "UQ1.0"),
        (noise, "Q0.7", "Q0.23"),
    ],
)
def test_the_search_is_less_than_a_step_out(function, source, result):
    function, source, result = truth.find(function), QFormat.parse(source), QFormat.parse(result)
    codes = np.arange(source.min, source.max + 1)
    y = fit.fit(function, source, result, effort=0.1).twin(codes)
    assert np.abs(y - result.clip(function(codes * source.step)) / result.step).max() < 1


@pytest.fixture
def quick(monkeypatch):
    """A short search, which is enough where area is not the point."""
    monkeypatch.setattr(fit.fit, "__defaults__", (0.1,))


@pytest.mark.parametrize(
    ("function", "source", "result", "method"),
    [
        ("atan", "Q1.8", "Q1.16", "quadratic pieces of |x|"),
        ("selu", "Q2.6", "Q0.8", "pieces of x"),
        ("cos", "UQ2.2", "Q1.3", "constant pieces of x"),
        ("sq_tanh", "UQ2.5", "Q0.9", "the library's unit for tanh"),
        ("cri_derivative", "Q3.4", "UQ0.9", "the library's unit for cri_derivative"),
    ],
)
def test_the_command_writes_one_clean_file(quick, tmp_path, capsys, function, source, result, method):
    assert (
        main(["unit", function, "--in", source, "--out", result, "-o", str(tmp_path), "--top", "f", "--json"])
        == 0
    )
    facts = json.loads(capsys.readouterr().out)
    assert method in facts["method"] and facts["codes"] == 2 ** QFormat.parse(source).width
    assert sorted(file.name for file in tmp_path.iterdir()) == ["f.v", "files.f"]
    assert (tmp_path / "files.f").read_text() == "f.v\n"
    assert lint(Dut("f", {"PIPELINE": 1}, [tmp_path / "f.v"])) == ""


def test_two_units_share_a_folder_and_a_project(quick, tmp_path):
    (tmp_path / "mine.py").write_text("def cube(x):\n    return x**3\n")
    squash.unit(f"{tmp_path}/mine.py:cube", "Q1.4", "Q3.4", tmp_path)
    for _ in range(2):
        assert squash.unit(np.exp, "Q1.4", "UQ2.6", tmp_path)["saturated"] == 9
    names = (tmp_path / "files.f").read_text().split()
    assert names == ["squash_cube.v", "squash_exp.v"]
    both = """module both (input wire clk, input wire [5:0] x, output wire [7:0] a, b);
      squash_cube cube (.clk(clk), .ce(1'b1), .x(x), .y(a));
      squash_exp exp (.clk(clk), .ce(1'b1), .x(x), .y(b));
    endmodule\n"""
    assert lint(Dut("both", sources=[tmp_path / name for name in names], texts={"both.v": both})) == ""


@pytest.mark.parametrize(
    ("function", "source", "result", "message"),
    [
        ("log", "Q3.4", "Q3.4", "not finite on 129 of 256 inputs: it is nan at x = -8"),
        ("reciprocal", "UQ4.4", "UQ4.4", "it is inf at x = 0"),
        (noise, "Q0.15", "Q0.15", "too rough"),
        ("mish", "Q15.16", "Q3.4", "the most is 24 bits"),
        ("shift_tanh", "Q3.4", "Q3.4", "only with an output of Q0.n"),
        (
            lambda x: np.random.default_rng().uniform(-8, 8, x.shape),
            "Q1.3",
            "Q3.4",
            "the same values at every call",
        ),
    ],
)
def test_a_refusal_writes_nothing(quick, tmp_path, function, source, result, message):
    with pytest.raises(SquashError, match=message):
        squash.unit(function, source, result, tmp_path / "unit")
    assert not list(tmp_path.iterdir())


def test_rtl_that_differs_from_its_twin_is_not_written(quick, tmp_path, monkeypatch):
    found = fit.fit(truth.find("mish"), QFormat.parse("Q2.4"), QFormat.parse("Q2.8"))
    wrong = replace(found, table=found.table ^ [1 << found.shape.guard, 0, 0])
    twin = type(found).twin
    monkeypatch.setattr(type(found), "twin", lambda _, codes: twin(found, codes))
    monkeypatch.setattr(fit, "fit", lambda *_: wrong)
    with pytest.raises(SquashError, match="differ"):
        squash.unit("mish", "Q2.4", "Q2.8", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "text"), [("f.v", "module f; endmodule"), ("files.f", "+incdir+rtl")])
def test_the_users_files_are_not_replaced(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(SquashError, match="choose another folder"):
        squash.unit("relu", "Q1.3", "UQ0.3", tmp_path, top="f")
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]
