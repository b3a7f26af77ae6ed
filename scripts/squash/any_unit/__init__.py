"""`squash unit`: any function as one Verilog file, proved on every input code before it is written."""

from pathlib import Path
from typing import Any

import numpy as np

from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_model.units.truth import Curve
from squash_tb.checker import check_equal
from squash_tb.exhaustive import every_code
from squash_tb.options import Options

from . import folder
from .choice import Choice, choose

__all__ = ["Choice", "choose", "write_unit"]

_MOST_FOR_ICARUS = 12  # input bits, up to which Icarus is done before Verilator has built


def write_unit(
    function: str | Curve,
    in_format: str,
    out_format: str,
    out: Path | str,
    *,
    top: str | None = None,
    simulator: str | None = None,
) -> dict[str, Any]:
    """Write `top`.v and files.f into the folder `out`, and return what the proof measured.

    `function` is a built-in name, "FILE.py:NAME" or a numpy function. The formats are such as "Q3.12".
    """
    source, result, out = QFormat.parse(in_format), QFormat.parse(out_format), Path(out)
    options = Options(simulator or ("icarus" if source.width <= _MOST_FOR_ICARUS else "verilator"))
    choice = choose(function, source, result, top)
    folder.check(out, choice.top)
    figures = _prove(choice, options)
    file = folder.write(out, choice.top, choice.verilog)
    facts = {
        "top": choice.top,
        "file": str(file),
        "function": choice.function.name,
        "in": str(source),
        "out": str(result),
    }
    return (
        facts | {"method": choice.method, "latency": choice.latency, "simulator": options.simulator} | figures
    )


def _prove(choice: Choice, options: Options) -> dict[str, Any]:
    """The RTL must equal its twin, and keep its promise against the function itself."""
    source, result = choice.source, choice.result
    y = np.zeros(1 << source.width, np.int32)
    for codes, outputs in every_code(choice.dut(), source, result, choice.latency, options):
        check_equal(choice.top, np.stack([choice.twin(codes)] * 2, 1), outputs, options)
        y[codes - source.min] = outputs[:, 0]
    x = np.arange(source.min, source.max + 1) * source.step
    strayed = np.abs(y - result.clip(choice.algorithm(x)) / result.step)
    if not strayed.max() <= choice.steps:
        raise SquashError(
            f"{choice.top} is {strayed.max():.3g} steps out at x = {x[strayed.argmax()]:.10g}, "
            f"so it is not written: {choice.function.name} must give the same values at every call"
        )
    true = choice.function(x)
    error, rises = np.abs(y * result.step - result.clip(true)), np.diff(y)
    return {
        "codes": len(y),
        "max_error": float(error.max()),
        "average_error": float(error.mean()),
        "saturated": int(np.count_nonzero(np.abs(true - result.clip(true)) > result.step)),
        "monotonic": bool(rises.min() >= 0 or rises.max() <= 0),
    }
