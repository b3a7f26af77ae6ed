"""The functions and the formats that a user may name."""

import math

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_model.units import truth


def logistic(x):
    return 1 / (1 + math.exp(-x))


@pytest.mark.parametrize(
    ("name", "definition"),
    {
        "gelu": lambda x: x / 2 * math.erfc(-x / math.sqrt(2)),
        "gelu_tanh": lambda x: x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
        "SiLU": lambda x: x * logistic(x),
        "sq_softplus": lambda x: math.log(1 + math.exp(x)),
        "mish": lambda x: x * math.tanh(math.log(1 + math.exp(x))),
        "selu": lambda x: 1.05070098735548 * x if x > 0 else 1.75809934084738 * (math.exp(x) - 1),
        "hard-swish": lambda x: x * min(max(x + 3, 0), 6) / 6,
        "log_sigmoid": lambda x: math.log(logistic(x)),
    }.items(),
)
def test_functions_follow_their_definitions(name, definition):
    x = np.linspace(-9, 9, 73)
    assert truth.find(name)(x) == pytest.approx([definition(each) for each in x], abs=1e-12)
    truth.find(name).finite([-1e18, 1e18])


def test_a_users_file_may_import_its_neighbours_and_overwrite_its_input(tmp_path):
    (tmp_path / "gain_for_twice.py").write_text("GAIN = 2\n")
    (tmp_path / "a:b.py").write_text("from gain_for_twice import GAIN\ndef f(x):\n x *= GAIN\n return x\n")
    x = np.arange(3.0)
    assert list(truth.find(f"{tmp_path}/a:b.py:f")(x)) == [0, 2, 4] and list(x) == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g = 1", "has no function named 'f'"),
        ("def f(x) return", "failed to load: SyntaxError"),
        ("raise SystemExit(0)", "failed to load: SystemExit"),
        ("from math import exp as f", "failed on a numpy array: TypeError"),
        ("f = lambda x: x.sum()", "a real number for each input"),
        ("f = lambda x: x * 1j", "a real number for each input"),
        ("f = lambda x: 1 / x", "not finite on 1 of 3 inputs: it is inf at x = 0"),
    ],
)
def test_a_bad_function_is_explained(tmp_path, text, message):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(SquashError, match=message):
        truth.find(f"{tmp_path}/mine.py:f").finite([-1, 0, 1])


@pytest.mark.parametrize(("name", "message"), [("gleu", "one of sigmoid, "), ("none.py:f", "no such file")])
def test_an_unknown_function_is_explained(name, message):
    with pytest.raises(SquashError, match=message):
        truth.find(name)


@pytest.mark.parametrize(
    ("text", "low", "high"), [("Q3.12", -8, 8 - 2**-12), ("uq0.8", 0, 255 / 256), ("Q-2.4", -1 / 4, 3 / 16)]
)
def test_formats(text, low, high):
    found = QFormat.parse(text)
    assert list(found.clip(np.array([-99, 99]))) == [low, high] and str(found) == text.upper()


@pytest.mark.parametrize("text", ["3.12", "Q15", "Q3,12", "UQ0.0", "Q32.32", ""])
def test_bad_formats(text):
    with pytest.raises(SquashError, match="format"):
        QFormat.parse(text)
