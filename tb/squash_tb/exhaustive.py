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


def every_code(
    unit: Dut, source: QFormat, result: QFormat, latency: int, options: Options
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of input codes, each with its outputs [codes, 2]. Shuffled, so that a late bit shows."""
    pair = Dut(
        _PAIR.stem,
        {"IN_W": source.width, "OUT_W": result.width, "LATENCY": latency},
        [_PAIR, *rtl.sources(used_by=[_PAIR.read_text()])],
        unit.files,
        [f"UNIT={unit.module}"],
    )
    buses = Bus(source, 1, source.step), Bus(result, 2, result.step)
    options = replace(options, label=options.label or unit.module)
    codes = source.min + np.random.default_rng(options.seed).permutation(1 << source.width)
    for start in range(0, len(codes), _BATCH):
        batch = codes[start : start + _BATCH]
        yield batch, stream(pair, *buses, batch, options, stalls=_STALLS).codes
