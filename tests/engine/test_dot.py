"""sq_dot against numpy."""

from dataclasses import replace

import numpy as np
import pytest

from squash_model.engine import dot_engine
from squash_model.fixed import Format
from squash_model.rtl import Bits, parameter_list
from squash_tb.engines import DotProduct
from squash_tb.harness import RANDOM_STALLS, STALL_PATTERNS, Bus, stream
from squash_tb.launcher import Dut, Options, SimulationError, build
from squash_tb.lint import lint

ICARUS = Options("icarus")


def weights(outputs, inputs, bits):
    return np.random.default_rng(inputs).integers(-(1 << bits - 1), 1 << bits - 1, (outputs, inputs))


# Weights, the inputs' format, and the clocks allowed and then taken.
CASES = {
    "parallel": (weights(6, 20, 4), Format(8, False), 1, 1),
    "parallel_16_bits": (weights(3, 9, 16), Format(16, True), 1, 1),
    "digits": (weights(4, 11, 6), Format(9, True), 2, 2),
    "counted_digits": (weights(3, 40, 3), Format(5, False), 4, 3),
    "counted_parallel": (weights(3, 40, 2), Format(2, True), 1, 1),
    "bit_serial": (weights(6, 70, 4), Format(4, True), 11, 4),
    "three_phases": (weights(5, 70, 4), Format(2, False), 7, 6),
    "four_phases": (weights(5, 90, 4), Format(3, True), 100, 12),
    "one_bit_in_phases": (weights(2, 30, 8), Format(1, True), 4, 4),
    "one_input": (np.array([[1], [-1], [0], [-32768], [32767], [4]]), Format(3, True), 1, 1),
    "one_input_serial": (np.array([[1], [-7]]), Format(16, False), 16, 16),
    "all_zero": (np.zeros((2, 12), int), Format(8, True), 8, 8),
    "all_negative": (-np.abs(weights(3, 30, 3)) - 1, Format(2, False), 2, 2),
    "zero_and_twin_filters": (weights(1, 25, 4) * [[1], [0], [1], [-1], [2]], Format(4, True), 16, 16),
}


@pytest.mark.parametrize("target", ["xc7", "ecp5"])
@pytest.mark.parametrize("case", CASES)
def test_exact_at_the_extremes_under_stalls(case, target):
    matrix, codes, allowed, taken = CASES[case]
    assert dot_engine(matrix, codes, allowed).beats == taken
    dot = DotProduct.engine(matrix, codes, allowed, "portable", target)
    dot.check(dot.vectors(8, ICARUS.seed), ICARUS, RANDOM_STALLS, reset_at=11)


@pytest.mark.parametrize("case", ["parallel", "four_phases"])
def test_every_stall_pattern(case, simulator):
    dot, options = DotProduct.engine(*CASES[case][:3]), Options(simulator)
    for stalls in STALL_PATTERNS.values():
        dot.check(dot.vectors(10, options.seed), options, stalls)


@pytest.mark.parametrize("case", ["parallel", "digits", "three_phases"])
def test_rate_and_latency_are_as_stated(case):
    engine, dot = dot_engine(*CASES[case][:3]), DotProduct.engine(*CASES[case][:3])
    ends = dot.check(dot.vectors(2, ICARUS.seed), ICARUS).frame_ends
    bit = Bus(Format(1, False))
    one_clock = stream(Dut("sq_register_slice", {"WIDTH": 1}), bit, bit, np.array([1]), ICARUS)
    assert set(np.diff(ends)) == {engine.beats}
    assert ends[0] - one_clock.frame_ends[0] == engine.latency - 1


@pytest.mark.parametrize("case", ["parallel", "bit_serial", "all_negative"])
def test_xc7_leaves(case):
    dot = DotProduct.engine(*CASES[case][:3], "xc7")
    dot.check(dot.vectors(8, ICARUS.seed), ICARUS)


def test_a_four_operand_adder_refuses_shifts_out_of_order():
    with pytest.raises(SimulationError, match="must_not_fall"):
        build(Dut("sq_add4", {"B_SHIFT": 2}), ICARUS)


def test_more_nodes_and_counters_than_one_bank():
    dot = DotProduct.engine(weights(3, 1100, 4), Format(1, False), 1)
    dot.check(dot.vectors(2, ICARUS.seed, extremes=1), ICARUS)


def test_default_schedule_is_the_documented_one():
    dot = DotProduct(Dut("sq_dot"), np.array([[3, -2]]), Format(4, False), digits=2)
    dot.check(dot.vectors(20, ICARUS.seed), ICARUS)


@pytest.mark.parametrize("case", ["parallel", "counted_digits", "three_phases", "all_zero"])
def test_lints_clean(case):
    dut = DotProduct.engine(*CASES[case][:3]).dut
    top = f"""module top;
        /* verilator lint_off PINMISSING */
        sq_dot #({parameter_list(dut.parameters)}) dot ();
    endmodule\n"""
    assert lint(Dut("top", sources=(), texts={**dut.files, "top.v": top})) == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"INPUTS": 12}, "another_number_of_inputs"),
        ({"DIGITS": 3}, "another_input_width"),
        ({"SUM_W": 30}, "another_SUM_W"),
        ({"FAMILY": "ecp5"}, "FAMILY_must_be"),
        (None, "cut_short"),
    ],
)
def test_refuses_a_schedule_that_does_not_fit(change, message, simulator):
    dot = DotProduct.engine(*CASES["digits"][:3])
    schedule = dot.dut.parameters["SCHEDULE"]
    change = change or {"SCHEDULE": Bits(schedule.value, schedule.width - 200)}
    broken = replace(dot, dut=Dut("sq_dot", {**dot.dut.parameters, **change}))
    with pytest.raises(SimulationError, match=message):
        broken.check(dot.vectors(1, 0), Options(simulator))
