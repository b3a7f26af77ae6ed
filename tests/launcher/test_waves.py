import re

import numpy as np
import pytest
import pywellen

from squash_model.fixed import Format
from squash_tb.checker import check_equal, first_mismatch
from squash_tb.harness import RANDOM_STALLS, Bus, stream
from squash_tb.launcher import Dut, Options, SimulationError


def test_the_layouts_name_real_signals_that_show_real_numbers(simulator, tmp_path):
    bus = Bus(Format(6, True), lanes=2, scale=1 / 8, offset=0.5)
    options = Options(simulator, waves=True, out=tmp_path)
    stream(Dut("sq_register_slice", {"WIDTH": 12}), bus, bus, np.array([[1, -32], [2, 31], [3, -1]]), options)

    waves = pywellen.Waveform(str(tmp_path / "sq_register_slice.fst"))
    found = {variable.full_name: variable for variable in waves.all_vars()}
    surfer = re.findall(r"variable_add (\S+)", (tmp_path / "sq_register_slice.sucl").read_text())
    gtkwave = re.findall(
        r"^(sq_harness\S+?)(?:\[\d+:0\])?$", (tmp_path / "sq_register_slice.gtkw").read_text(), re.M
    )
    assert surfer == gtkwave and len(surfer) > 10
    assert set(surfer) <= found.keys()
    assert "sq_harness.dut.spare" in found
    shown = [value for _, value in found["sq_harness.g_waves.g_lane[1].out_value"].signal]
    assert shown[-3:] == [-3.5, 4.375, 0.375]


LATE_FAULT = """
module late (
    input wire clk, input wire rst,
    input wire [31:0] s_axis_tdata, input wire s_axis_tvalid, output wire s_axis_tready,
    output reg [31:0] m_axis_tdata, output reg m_axis_tvalid, input wire m_axis_tready
);
  assign s_axis_tready = !rst && (m_axis_tready || !m_axis_tvalid);
  always @(posedge clk)
    if (rst) m_axis_tvalid <= 0;
    else if (s_axis_tready) begin
      m_axis_tvalid <= s_axis_tvalid;
      m_axis_tdata <= s_axis_tdata ^ (s_axis_tdata[31:16] == 6001 ? 32'h40000 : 0);
    end
endmodule
"""
PAIRS = np.arange(8000).reshape(-1, 2)


def run_late(options, **settings):
    bus = Bus(Format(16, False), lanes=2, scale=0.5)
    return stream(Dut("late", {}, [], {"late.v": LATE_FAULT}), bus, bus, PAIRS, options, **settings)


def changes(fst):
    found = pywellen.Waveform(str(fst)).all_vars()
    return {each.full_name.removeprefix("sq_harness."): list(each.signal) for each in found}


def value_at(signal, time):
    return [value for when, value in signal if when <= time][-1]


def test_a_mismatch_gives_its_input_its_clock_and_waves_that_open_there(simulator, tmp_path):
    options = Options(simulator, waves=False, out=tmp_path)
    result = run_late(options, stalls=RANDOM_STALLS, out_frame=1, reset_at=100)
    with pytest.raises(SimulationError) as caught:
        check_equal("late", PAIRS, result.codes, options)
    clock = result.frame_ends[3000]
    assert f"[3000, 1] (input 6001) at clock {clock}: expected 6001, actual 6005" in str(caught.value)
    assert f"{tmp_path}/late.fst" in str(caught.value) and "test_a_mismatch_gives" in str(caught.value)

    cursor = int(re.search(r"^\*\S+ (\d+)", (tmp_path / "late.gtkw").read_text(), re.M)[1])
    surfer = (tmp_path / "late.sucl").read_text()
    signals = changes(tmp_path / "late.fst")
    assert f"cursor_set {cursor}\n" in surfer
    assert set(re.findall(r"variable_add sq_harness\.(\S+)", surfer)) <= signals.keys()
    shown = {"clock": clock, "sample": 3000, "mismatch": 1, "expected_value": 3000.5, "actual_value": 3002.5}
    assert {name: value_at(signals[f"g_waves.{name}"], cursor) for name in shown} == shown
    assert [value for _, value in signals["g_waves.mismatch"]][-3:] == [0, 1, 0]
    assert 1000 < len(signals["clk"]) < 1100  # of some 12,000 edges


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (lambda codes: codes[2000:, 1], "[1000] (input 6001) at clock 3002"),
        (lambda codes: codes.reshape(-1, 5, 2, 2), "(input frame 300: 6000, 6001, "),
    ],
)
def test_a_view_of_a_result_still_finds_its_run(tmp_path, view, words):
    codes = run_late(Options("icarus", out=tmp_path)).codes
    assert words in first_mismatch(view(PAIRS), view(codes))


def test_a_hang_gives_waves_of_the_last_beat_that_moved(tmp_path):
    with pytest.raises(SimulationError, match=rf"hung(?s:.*){tmp_path}/late.fst"):
        run_late(Options("icarus", waves=False, out=tmp_path), out_beats=len(PAIRS) + 1)
    assert [value for _, value in changes(tmp_path / "late.fst")["g_waves.sample"]][-2:] == [3999, 4000]
