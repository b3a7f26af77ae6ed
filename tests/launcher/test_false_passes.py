"""Each way in which a simulation can exit 0 without having checked anything."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.rtl import Bits
from squash_tb.harness import Bus, stream
from squash_tb.launcher import Dut, Options, SimulationError, launch

BENCH = "support.launcher_bench"


def probe(body="assign y = P;", parameters=None, **files):
    text = f"module probe #(parameter [7:0] P = 1) (output wire [7:0] y);\n{body}\nendmodule\n"
    return Dut(
        "probe", parameters or {}, [], {"probe.v": text, **{k.replace("_", "."): v for k, v in files.items()}}
    )


def read_y(dut, options):
    return int(launch(dut, BENCH, options, test="read_y")["y.txt"], 2)


def test_a_changed_parameter_source_or_include_is_rebuilt():
    options, body = Options("icarus"), 'assign y = P +\n`include "more.vh"\n;'
    assert read_y(probe(), options) == 1
    assert read_y(probe(parameters={"P": 7}), options) == 7
    assert read_y(probe(body, more_vh="1"), options) == 2
    assert read_y(probe(body, more_vh="2"), options) == 3


def test_waves_appear_after_a_plain_run(tmp_path):
    read_y(probe(), Options("icarus", waves=False, out=tmp_path))
    assert not list(tmp_path.iterdir())
    read_y(probe(), Options("icarus", waves=True, out=tmp_path))
    assert (tmp_path / "probe.fst").stat().st_size > 0


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("wrong", "y is not 200"),
        ("no_such_test", "no test ran|without results"),
        ("cannot_start", "cannot_start failed"),
    ],
)
def test_a_test_that_fails_is_missing_or_cannot_start(simulator, test, message):
    with pytest.raises(SimulationError, match=message):
        launch(probe(), BENCH, Options(simulator, diagnose=False), test=test)


def test_a_bench_that_does_not_import():
    with pytest.raises(SimulationError, match="no_such_bench"):
        launch(probe(), "no_such_bench", Options("icarus"))


@pytest.mark.parametrize("files", [{}, {"weights_hex": "01\n02\n"}], ids=["missing", "short"])
def test_a_bad_readmemh_file(simulator, files):
    body = 'reg [7:0] m[0:3]; initial $readmemh("weights.hex", m, 0, 3); assign y = m[0];'
    with pytest.raises(SimulationError, match=r"weights\.hex"):
        read_y(probe(body, **files), Options(simulator))


def test_a_whole_readmemh_file_is_found():
    body = 'reg [7:0] m[0:3]; initial $readmemh("weights.hex", m); assign y = m[3];'
    assert read_y(probe(body, weights_hex="1\n2\n3\n2a\n"), Options("icarus")) == 42


def test_a_run_time_error(simulator):
    with pytest.raises(SimulationError, match="out of range"):
        read_y(probe('assign y = P; initial $error("out of range");'), Options(simulator))


def test_a_parameter_that_the_module_lacks(simulator):
    with pytest.raises(SimulationError, match="NO_SUCH"):
        read_y(probe(parameters={"NO_SUCH": 1}), Options(simulator))


def test_a_very_wide_parameter_arrives_whole_or_is_refused():
    cell = np.random.default_rng(0).integers(0, 256, 6000)
    pads = {"ROWS": 1, "COLUMNS": 1, "PAD_TOP": 0, "PAD_LEFT": 0, "PAD_BOTTOM": 0, "PAD_RIGHT": 1}
    dut = Dut("sq_pad", {**pads, "WIDTH": 8, "BEATS": len(cell), "PAD_VALUE": Bits.pack(cell, 8)})
    bus = Bus(Format(8, False))
    result = stream(dut, bus, bus, np.zeros(len(cell)), Options("icarus"), out_beats=2 * len(cell))
    assert np.array_equal(result.codes[len(cell) :, 0], cell)
    with pytest.raises(SquashError, match="1024 bits"):
        launch(dut, BENCH, Options("icarus"))


def test_the_environment_cannot_change_the_simulator_or_the_tests(monkeypatch):
    monkeypatch.setenv("SIM", "questa")
    monkeypatch.setenv("COCOTB_TEST_FILTER", "read_y")
    with pytest.raises(SimulationError, match=r"y is not 200(?s:.*)simulator icarus"):
        launch(probe(), BENCH, Options("icarus"))
