"""The harness catches broken streams, and says how to see them again."""

import numpy as np
import pytest

from squash_model.fixed import Format
from squash_tb.checker import check_equal
from squash_tb.harness import RANDOM_STALLS, Bus, stream
from squash_tb.launcher import Dut, Options, SimulationError
from squash_tb.protocol import exchange

BYTE = Bus(Format(8, False))
CODES = np.arange(200)
FAULTY = """
module faulty (
    input wire clk, input wire rst,
    input wire [7:0] s_axis_tdata, input wire s_axis_tvalid, output wire s_axis_tready,
    output wire [7:0] m_axis_tdata, output wire m_axis_tvalid, input wire m_axis_tready
);
  integer fault = 0, ignored;
  reg [7:0] count = 0, never_set;
  reg seen;
  initial ignored = $value$plusargs("fault=%d", fault);
  always @(posedge clk) {count, seen} <= {count + 8'd1, !rst && (seen || s_axis_tdata == 199)};
  wire stuck = fault == 1 && s_axis_tdata == 100;
  assign s_axis_tready = m_axis_tready && !stuck;
  assign m_axis_tvalid = fault == 4 ? s_axis_tvalid || seen : s_axis_tvalid && !stuck;
  assign m_axis_tdata = fault == 2 ? count : fault == 3 || fault == 5 ? never_set : s_axis_tdata;
endmodule
"""


def run_faulty(simulator, fault, seed=1, **settings):
    options = Options(simulator, seed=seed, plusargs=(f"+fault={fault}",), diagnose=False)
    return stream(Dut("faulty", {}, [], {"faulty.v": FAULTY}), BYTE, BYTE, CODES, options, **settings)


def test_a_hang_is_reported_at_once(simulator):
    with pytest.raises(
        SimulationError, match=r"hung: nothing moved for 50 clocks, at clock 1\d\d, after 100 of 200"
    ):
        run_faulty(simulator, 1, patience=50)


def test_a_beat_that_changes_while_it_waits(simulator):
    with pytest.raises(SimulationError, match="changed or was withdrawn"):
        run_faulty(simulator, 2, stalls=RANDOM_STALLS)


def test_a_surplus_beat(simulator):
    with pytest.raises(SimulationError, match="more beats came out than the 200"):
        run_faulty(simulator, 4)


def test_x_on_icarus_and_random_registers_on_verilator():
    with pytest.raises(SimulationError, match="an output is X"):
        run_faulty("icarus", 3)
    assert len({run_faulty("verilator", 3, seed).codes[0, 0] for seed in range(3)}) > 1


def test_stalls_follow_the_seed_on_both_simulators():
    runs = [("icarus", 5), ("verilator", 5), ("icarus", 6)]
    first, again, other = (
        run_faulty(name, 0, seed, stalls=RANDOM_STALLS).frame_ends[0] for name, seed in runs
    )
    assert first == again != other
    assert min(first, other) > 1.3 * len(CODES)


def test_a_bus_of_the_wrong_width():
    with pytest.raises(SimulationError, match="tdata has 9 bits in"):
        stream(Dut("sq_register_slice", {"WIDTH": 9}), BYTE, BYTE, CODES, Options("icarus"))


def test_a_bus_of_over_2048_bits(simulator):
    bus = Bus(Format(13, True), lanes=200)
    codes = np.random.default_rng(0).integers(bus.format.min, bus.format.max + 1, (300, bus.lanes))
    dut, options = Dut("sq_register_slice", {"WIDTH": bus.width}), Options(simulator)
    check_equal("harness", codes, stream(dut, bus, bus, codes, options).codes, options)
    check_equal(
        "cocotbext-axi",
        codes[:9],
        np.concatenate(exchange(dut, bus, bus, [codes[:9]], options).frames),
        options,
    )


def test_a_mismatch_names_the_sample_the_values_the_seed_and_the_replay():
    with pytest.raises(SimulationError) as caught:
        check_equal(
            "unit", np.array([1, 2, 3]), np.array([1, 9, 8]), Options(seed=77), inputs=np.array([4, 5, 6])
        )
    for part in (
        "[1] (input 5)",
        "expected 2, actual 9",
        "seed 77",
        "SEED=77 WAVES=1",
        "test_a_mismatch_names",
    ):
        assert part in str(caught.value)
