"""`squash vectors`, and the latency that `squash verify` measures, in a testbench that a user might write."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

import squash as api
from squash_tb import tools
from support.onnx_models import Net

BENCH = """
module bench;
  reg clk = 0, rst = 1;
  reg [{in_width}-1:0] given[0:{frames}*{input_beats}-1];
  reg [{out_width}-1:0] expected[0:{frames}*{output_beats}-1];
  integer sent = 0, received = 0, wrong = 0, clock = 0, started;
  wire valid = !rst && sent < {frames} * {input_beats};
  wire ready, out_valid;
  wire [{out_width}-1:0] out;
  squash_top dut (
      .clk(clk), .rst(rst), .s_axis_tdata(given[sent]), .s_axis_tvalid(valid), .s_axis_tready(ready),
      .s_axis_tlast((sent + 1) % {input_beats} == 0), .m_axis_tdata(out), .m_axis_tvalid(out_valid),
      .m_axis_tready(1'b1)
  );
  initial begin
    $readmemh("v/input.hex", given);
    $readmemh("v/output.hex", expected);
    #10 rst = 0;
    #100000 $finish;
  end
  always #1 clk = !clk;
  always @(posedge clk) if (!rst) begin
    clock <= clock + 1;
    if (valid && ready) sent <= sent + 1;
    if (valid && ready && sent == 0) started = clock;
    if (out_valid) begin
      wrong = wrong + (out !== expected[received]);
      received = received + 1;
      if (received == {frames} * {output_beats}) begin
        $display("wrong %0d, clocks %0d", wrong, clock - started);
        $finish;
      end
    end
  end
endmodule
"""


@pytest.mark.parametrize(("input_bits", "frames"), [(8, 3), (5, 1)])
def test_the_vectors_pass_in_a_plain_testbench(squash, input_bits, frames):
    rng = np.random.default_rng(0)
    onnx.save(Net(1, 2, 3, 4).add("Conv", rng.normal(size=(3, 2, 2, 2))).proto(), "net.onnx")
    np.save("images.npy", rng.normal(size=(20, 2, 3, 4)))
    options = ["--input-bits", input_bits, "--clocks-per-frame", 200]
    squash("compile", "net.onnx", "-o", "d", "--calibrate", "images.npy", *options)
    assert squash("vectors", "d", "--images", "images.npy", "--limit", frames, "-o", "v")[0] == 0
    counts = api.vectors("d", "images.npy", "again", limit=frames)
    assert counts == {"frames": frames, "input_beats": 12, "output_beats": 18}
    widths = {"in_width": 2 * input_bits, "out_width": api.Design.open("d").manifest["output"]["lane_bits"]}
    for name, width in zip(("input.hex", "output.hex"), widths.values(), strict=True):
        text = Path("v", name).read_text()
        assert (
            re.fullmatch(f"([0-9a-f]{{{-(-width // 4)}}}\n)+", text)
            and text == Path("again", name).read_text()
        )

    Path("bench.v").write_text(BENCH.format(**counts, **widths))
    sources = [f"d/{name}" for name in Path("d/files.f").read_text().split()]
    subprocess.run(
        ["iverilog", "-Id", "-o", "bench", "bench.v", *sources], env=tools.environment(), check=True
    )
    printed = subprocess.check_output(["vvp", "bench"], env=tools.environment(), text=True)
    wrong, clocks = map(int, re.search(r"wrong (\d+), clocks (\d+)", printed).groups())
    assert wrong == 0
    if frames == 1:
        text = squash("verify", "d", "--images", "images.npy", "--limit", 1, "--sim", "icarus", "--json")[1]
        assert json.loads(text)["latency_clocks"] == clocks
