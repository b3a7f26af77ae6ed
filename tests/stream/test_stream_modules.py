import numpy as np
import pytest

from squash_model.fixed import Format
from squash_tb.checker import check_equal
from squash_tb.harness import RANDOM_STALLS, Bus, Stalls, stream
from squash_tb.launcher import Dut, Options
from squash_tb.protocol import exchange
from support.streams import check_under_stalls

CODE = Format(5, True)
CODES = np.random.default_rng(0).integers(CODE.min, CODE.max + 1, 240)
CARRIERS = {
    "slice": (Dut("sq_register_slice", {"WIDTH": 5}), 1, 1),
    "fifo2": (Dut("sq_fifo", {"WIDTH": 5, "DEPTH": 2}), 1, 1),
    "fifo5": (Dut("sq_fifo", {"WIDTH": 5, "DEPTH": 5}), 1, 1),
    "split": (Dut("sq_gearbox", {"IN_W": 15, "OUT_W": 5}), 3, 1),
    "join": (Dut("sq_gearbox", {"IN_W": 5, "OUT_W": 20}), 1, 4),
}


@pytest.mark.parametrize("name", CARRIERS)
def test_order_under_stalls_and_a_beat_a_clock(name):
    dut, in_lanes, out_lanes = CARRIERS[name]
    source, sink, options = Bus(CODE, in_lanes), Bus(CODE, out_lanes), Options("icarus")
    check_under_stalls(dut, source, sink, CODES, CODES, options)
    assert stream(dut, source, sink, CODES, options, out_beats=240 // out_lanes).frame_ends[0] <= 240 + 3


@pytest.mark.parametrize("name", CARRIERS)
def test_against_cocotbext_axi(name):
    dut, in_lanes, out_lanes = CARRIERS[name]
    source, sink, options = Bus(CODE, in_lanes), Bus(CODE, out_lanes), Options("icarus")
    answer = exchange(dut, source, sink, [CODES], options, out_beats=240 // out_lanes, stalls=RANDOM_STALLS)
    check_equal(name, CODES, np.concatenate(answer.frames), options)


@pytest.mark.parametrize("depth", [1, 2, 7, 8])
def test_a_fifo_holds_its_depth(depth):
    dut, options = Dut("sq_fifo", {"WIDTH": 5, "DEPTH": depth}), Options("icarus")
    result = stream(dut, Bus(CODE), Bus(CODE), CODES, options, stalls=Stalls(0, 0.8))
    check_equal("fifo", CODES, result.codes, options)
    assert result.fewest_held >= depth


def test_early_and_late_tlast():
    lengths = [4, 1, 4, 3, 4, 5, 4, 9, 2, 4]
    packets = np.split(np.arange(1, sum(lengths) + 1), np.cumsum(lengths)[:-1])
    expected = np.concatenate([np.pad(packet[:4], (0, 4 - len(packet[:4]))) for packet in packets])
    last = np.concatenate([packet == packet[-1] for packet in packets])
    dut, bus = Dut("sq_frame_in", {"WIDTH": 8, "BEATS": 4}), Bus(Format(8, False))
    result = check_under_stalls(
        dut, bus, bus, np.concatenate(packets), expected, Options("icarus"), last=last
    )
    assert result.frame_errors == 4  # It stays high between the two bad packets in a row.


@pytest.mark.parametrize("signed", [False, True])
def test_lanes_are_widened_and_frames_end_in_tlast(signed):
    source, sink = Bus(Format(5, signed), 2), Bus(Format(8, True), 2)
    dut = Dut("sq_frame_out", {"LANES": 2, "IN_W": 5, "IN_SIGNED": int(signed), "LANE_W": 8, "BEATS": 6})
    codes = CODES if signed else CODES + 16
    frames = exchange(dut, source, sink, [codes], Options("icarus"), stalls=RANDOM_STALLS).frames
    assert np.array_equal(frames, codes.reshape(-1, 6, 2))
