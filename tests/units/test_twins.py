"""The integer twins against float maths, over far more formats than the RTL tests can build."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from squash_model import units
from squash_model.errors import SquashError
from squash_model.units import paper
from squash_model.units.pieces import Curve, shipped
from squash_tb.units import Sweep, Unit
from support.units import legal_unit

PRECISE = [name for name, unit in units.FUNCTIONS.items() if unit.precise and not unit.unbounded]


def assert_keeps_its_promises(unit, codes):
    assert Sweep(unit, codes, unit.twin(codes)).faults() == (0, None)
    at_zero = units.algorithm(unit.function, 0.0, unit.q) * 2**unit.out_frac
    if at_zero.round(6) % 1 == 0:
        assert unit.twin(np.array(0)) == at_zero.round()


@pytest.mark.parametrize(
    ("function", "out_frac"),
    [*itertools.product(["sigmoid", "sigmoid_derivative"], range(1, 17)), ("tanh", 16)],
)
def test_precise_units_hold_at_any_input_width(function, out_frac):
    """Each output suits the whole interval that is read as one code. Narrower tanh use these tables."""
    tanh, fine = function == "tanh", 12
    table = shipped().get(Curve(function == "sigmoid_derivative", out_frac + tanh))
    frac = (table.shape.offset_w - 1 if table else out_frac) + tanh
    unit = Unit(function, frac + fine + 8, frac + fine, out_frac)
    edges = np.arange(-25 << frac >> 1 + tanh, (25 << frac >> 1 + tanh) + 1)
    low_bits = np.random.default_rng(1).integers(0, 2**fine, len(edges) - 1)
    y = unit.twin(edges[:-1] << fine)
    assert np.array_equal(unit.twin((edges[:-1] << fine | low_bits)[::7]), y[::7])
    assert list(unit.twin(np.array([unit.input.min, unit.input.max]))) == [y[0], y[-1]]
    true = units.exact(function, edges / 2**frac) * 2**out_frac
    assert max(np.abs(y - true[:-1]).max(), np.abs(y - true[1:]).max()) <= 1
    assert function == "sigmoid_derivative" or np.diff(y).min() >= 0
    assert abs(y[len(y) // 2] - true[len(y) // 2]) < 1


@pytest.mark.parametrize("function", ["gelu", "silu", "softplus"])
@pytest.mark.parametrize("out_frac", range(1, 17))
def test_rectifiers_are_less_than_a_step_out(function, out_frac):
    """Every code of the narrow table, and both ends of each interval of the other (some, above 12 bits)."""
    rng, sample = np.random.default_rng(out_frac), 50_000
    narrow = Unit(function, out_frac + 4, out_frac, out_frac)
    wide = Unit(function, out_frac + 20, out_frac + 12, out_frac)
    edges = np.arange(-17 << out_frac + 2, 17 << out_frac + 2) << 10
    if out_frac > 12:
        edges = rng.choice(edges, sample)
    anywhere = rng.integers(wide.input.min, wide.input.max, sample) >> rng.integers(0, 7, sample)
    for unit, codes in (narrow, narrow.every_code()), (wide, np.concatenate([edges, edges - 1, anywhere])):
        true = np.minimum(units.exact(function, codes / 2**unit.in_frac) * 2**out_frac, unit.output.max)
        assert np.abs(unit.twin(codes) - true).max() < 1


@pytest.mark.parametrize("function", units.FUNCTIONS)
def test_every_narrow_format(function):
    promise = units.FUNCTIONS[function]
    for in_width, in_frac in [
        (2, 0),
        (3, 5),
        (5, 0),
        (6, 3),
        (7, 4),
        (8, 4),
        (9, 5),
        (10, 6),
        (11, 4),
        (12, 8),
    ]:
        for out_frac in range(1, promise.max_out_frac + 1):
            for q in paper.LEVELS if promise.has_q else [4]:
                unit = legal_unit(function, in_width, in_frac, out_frac, q)
                assert_keeps_its_promises(unit, unit.every_code())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data())
def test_any_legal_format(data):
    function = data.draw(st.sampled_from(list(units.FUNCTIONS)))
    in_width, in_frac = data.draw(st.integers(2, 64)), data.draw(st.integers(0, 64))
    out_frac = data.draw(st.integers(1, units.FUNCTIONS[function].max_out_frac))
    unit = legal_unit(function, in_width, in_frac, out_frac, data.draw(st.integers(1, 4)))
    rng = np.random.default_rng(in_width)
    codes = rng.integers(unit.input.min, unit.input.max, 2000, endpoint=True) >> rng.integers(
        0, in_width, 2000
    )
    assert_keeps_its_promises(unit, np.append(codes, [unit.input.min, unit.input.max]))


@pytest.mark.parametrize(("in_frac", "out_frac"), [(0, 3), (3, 3), (4, 3), (5, 3), (7, 4), (6, 7)])
def test_shift_tanh_is_odd_and_rounds_half_to_even(in_frac, out_frac):
    unit, largest = Unit("shift_tanh", 10, in_frac, out_frac), 2**out_frac - 1
    ideal = units.algorithm("shift_tanh", unit.every_code() / 2**in_frac)
    expected = [max(-largest, min(round(Fraction(v) * 2**out_frac), largest)) for v in ideal]
    assert list(unit.twin(unit.every_code())) == expected
    assert expected[1:] == [-y for y in expected[:0:-1]]


@pytest.mark.parametrize("function", PRECISE)
def test_precise_units_reach_their_limits(function):
    expected = {"sigmoid": [0, 4095], "tanh": [-4096, 4095], "sigmoid_derivative": [0, 0]}[function]
    assert list(units.twin(function, [-(2**23), 2**23 - 1], 24, 12, 12)) == expected


def test_a_coarse_format_is_rounded_to_nearest():
    codes = np.arange(-128, 128)
    nearest = np.minimum(np.round(units.exact("sigmoid", codes / 16) * 256), 255)
    assert np.array_equal(units.twin("sigmoid", codes, 8, 4, 8), nearest)


def test_twin_keeps_the_shape_of_its_input():
    codes = np.array([[[-128, 0], [16, 127]]], np.int8)
    assert units.twin("relu", codes, 8, 4, 6).tolist() == [[[0, 0], [63, 63]]]
    assert units.twin("tanh", codes[:0], 8, 4, 6).shape == (0, 2, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("softmax", [0], 8, 4, 8), "no activation unit is named 'softmax'"),
        (("sigmoid", [128], 8, 4, 8), "run from -128 to 127"),
        (("sigmoid", [0.5], 8, 4, 8), "must be integers"),
    ],
)
def test_twin_refuses_bad_input(arguments, message):
    with pytest.raises(SquashError, match=message):
        units.twin(*arguments)


def test_faults_are_found_and_named():
    unit = Unit("sigmoid", 8, 4, 8)
    outputs = unit.twin(unit.every_code())
    outputs[130] += 1
    count, failure = Sweep(unit, unit.every_code(), outputs).faults()
    assert count == 1 and "(input 2): expected 136, actual 137" in failure


@pytest.mark.parametrize(
    ("at", "change", "message"), [(130, 2, "over 1 steps out"), (5, 1, "a step backwards")]
)
def test_a_fault_shared_with_the_twin_is_found(monkeypatch, at, change, message):
    unit = Unit("sigmoid", 8, 4, 8)
    outputs = unit.twin(unit.every_code())
    outputs[at] += change
    monkeypatch.setattr(Unit, "twin", lambda *_: outputs)
    assert message in Sweep(unit, unit.every_code(), outputs).faults()[1]
