"""Illegal parameters stop all three tools and the model; legal ones lint clean."""

import pytest

from squash.synthesis import area
from squash_model import units
from squash_model.errors import SquashError
from squash_model.units.neuron import Neuron
from squash_tb.dut import Dut
from squash_tb.launcher import build
from squash_tb.lint import lint
from squash_tb.options import Options
from support.units import legal_unit

COMMON = [("IN_W", 1), ("IN_W", 65), ("IN_FRAC", -1), ("IN_FRAC", 65), ("OUT_FRAC", 0)]
NEURON = [("INPUTS", 0), ("IN_W", 17), ("IN_FRAC", 8), ("WEIGHT_W", 33), ("WEIGHT_FRAC", 23)]
NEURON += [("OUT_FRAC", 2), ("RATE_SHIFT", -1), ("UNITS", "exact")]


def illegal(function):
    promise = units.FUNCTIONS[function]
    levels = [("Q", 0), ("Q", 5)] if promise.has_q else []
    return [*COMMON, *levels, ("OUT_FRAC", promise.max_out_frac + 1)]


def assert_refused(module, name, value, by_yosys=True):
    dut, message = Dut(module, {name: value}), f"{name}_must"
    assert message in lint(dut)
    with pytest.raises(SquashError, match=message):
        build(dut, Options("icarus"))
    if by_yosys:
        with pytest.raises(SquashError, match=message):
            area(dut, "ice40")


@pytest.mark.parametrize("function", units.FUNCTIONS)
def test_an_illegal_format_names_its_parameter(function):
    for name, value in illegal(function):
        assert_refused(f"sq_{function}", name, value)
        with pytest.raises(SquashError, match=f"{name} must be"):
            units.check_format(
                function, *({"IN_W": 16, "IN_FRAC": 12, "OUT_FRAC": 12, "Q": 4} | {name: value}).values()
            )
    assert_refused(f"sq_{function}", "PIPELINE", 2)


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        ("sq_activation", "FUNCTION", "softmax"),
        ("sq_activation_axis", "LANES", 0),
        ("sq_cri_iterative", "DERIVATIVE", 2),
        ("sq_cri_iterative", "OUT_FRAC", 31),
        ("sq_softmax", "LENGTH", 1),
        ("sq_softmax", "OUT_FRAC", 17),
        ("sq_layer", "FUNCTION", "gelu"),
        ("sq_delay", "CLOCKS", -1),
    ],
)
def test_other_illegal_parameters(module, name, value):
    assert_refused(module, name, value)


@pytest.mark.parametrize(("name", "value"), NEURON)
def test_illegal_neurons(name, value):
    assert_refused("sq_neuron", name, value, by_yosys=False)
    with pytest.raises(SquashError, match=f"{name} must be"):
        Neuron(**{name.lower(): value})


@pytest.mark.parametrize("function", units.FUNCTIONS)
def test_extreme_formats_lint_clean(function):
    widest = units.FUNCTIONS[function].max_out_frac
    for formats in [
        (2, 0, 1, 1, 0),
        (64, 64, widest, 4, 1),
        (8, 4, 8, 2, 0),
        (24, 12, 7, 3, 1),
        (6, 9, 13, 4, 1),
    ]:
        assert lint(legal_unit(function, *formats).wrapped(lanes=2)[0]) == ""
