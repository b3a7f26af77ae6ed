"""Plays every input code through a unit with the ports clk, ce, x and y, both combinational and pipelined."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from squash_model import rtl
from squash_model.fixed import QFormat

from .dut import VERILOG, Dut
from .harness import Bus, Stalls, stream
from .options import Options

_PAIR = VERILOG / "sq_unit_pair.v"
_BATCH = 1 << 21
_STALLS = Stalls(0.05, 0.05)  # enough to show a register that ignores ce


def unit_top(top: str, module: str, parameters: rtl.Parameters, source: QFormat, result: QFormat) -> str:
    """A module that gives a unit all its parameters but PIPELINE."""
    x = "x" if source.signed else "{1'b0, x}"
    return f"""module {top} #(
    parameter integer PIPELINE = 0  // 0 is combinational, 1 is pipelined
) (
    input  wire clk,
    input  wire ce,
    input  wire [{source.width - 1}:0] x,
    output wire [{result.width - 1}:0] y
);

  {module} #(
      .PIPELINE(PIPELINE),
{rtl.parameter_list(parameters, " " * 6)}
  ) unit (.clk(clk), .ce(ce), .x({x}), .y(y));

endmodule
"""


def paired(unit: Dut, source: QFormat, result: QFormat, latency: int) -> tuple[Dut, Bus, Bus]:
    """Both forms of the unit behind one stream, a lane each, and its two buses."""
    sizes = {"IN_W": source.width, "OUT_W": result.width, "LATENCY": latency}
    sources = [_PAIR, *rtl.sources(used_by=[_PAIR.read_text()])]
    pair = Dut(_PAIR.stem, sizes, sources, unit.files, [f"UNIT={unit.module}"])
    return pair, Bus(source, 1, source.step), Bus(result, 2, result.step)


def every_code(
    unit: Dut, source: QFormat, result: QFormat, latency: int, options: Options
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of input codes, each with its outputs [codes, 2]. Shuffled, so that a late bit shows."""
    pair = paired(unit, source, result, latency)
    options = replace(options, label=options.label or unit.module)
    codes = source.min + np.random.default_rng(options.seed).permutation(1 << source.width)
    for start in range(0, len(codes), _BATCH):
        batch = codes[start : start + _BATCH]
        yield batch, stream(*pair, batch, options, stalls=_STALLS).codes
