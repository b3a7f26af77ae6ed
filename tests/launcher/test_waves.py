import re

import numpy as np
import pywellen

from squash_model.fixed import Format
from squash_tb.harness import Bus, stream
from squash_tb.launcher import Dut, Options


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
