"""alkaid's solution of a constant dot product, as a peer."""

from importlib import metadata, resources
from pathlib import Path
from typing import Any

import numpy as np

from squash_model.engine import sum_format
from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_tb import tools
from squash_tb.cache import cached_folder
from squash_tb.engines import DotProduct

from . import around_core, digit_format


def solve(weights: np.ndarray, codes: Format) -> Any:
    """alkaid's graph of adders, with its default settings, checked against numpy. Its estimate is `.cost`."""
    tools.require_extra("bench")
    from alkaid.trace import FVArray, trace
    from alkaid.types import CombLogic

    ones = np.ones(weights.shape[1])

    def make(folder: Path, _: Path) -> None:
        x = FVArray.from_lhs(codes.min * ones, codes.max * ones, ones)
        trace(x, x @ weights.T.astype(np.float32), keep_dead_inputs=True).save(folder / "logic.json")

    inputs = [weights.tolist(), codes, metadata.version("alkaid")]
    logic = CombLogic.load(cached_folder("alkaid", inputs, make) / "logic.json")
    samples = np.random.default_rng(0).integers(codes.min, codes.max + 1, (20, len(ones)))
    if not np.array_equal(logic.predict(samples.astype(float)), samples @ weights.T):
        raise SquashError("alkaid's graph differs from numpy")
    return logic


def alkaid(
    weights: np.ndarray, codes: Format, serial: bool, stages: int = 0, fused: bool = False
) -> DotProduct:
    """alkaid's Verilog, on whole inputs or on one bit-plane a clock. It places any `stages` of registers.

    If `fused`, it joins pairs of adders into adders of three inputs.
    """
    digit = digit_format(codes, serial)
    logic = solve(weights, digit)
    from alkaid.codegen.rtl.verilog.fsm import fsm_logic_gen
    from alkaid.trace import to_pipeline
    from alkaid.trace.passes import add_surrogate, dead_code_elimin, fuse_ternary_adders

    if fused:
        logic = add_surrogate(dead_code_elimin(fuse_ternary_adders(logic)))
    pipeline = to_pipeline(logic, max(stages, 1), verbose=False, reg_inp=False, reg_out=stages > 0)
    library = resources.files("alkaid.codegen.rtl.verilog") / "source"
    texts = {
        name: (library / name).read_text() for name in ("shift_adder.v", "negative.v", "ternary_adder.v")
    }
    texts |= {f"{name}.v": text for name, text in fsm_logic_gen(pipeline, "alkaid_core").items()}
    texts["core.vh"] = _adapter(logic, digit.width, sum_format(weights, digit).width, clocked=stages > 0)
    return around_core(texts, weights, codes, serial, stages)


def _adapter(logic: Any, in_width: int, part_width: int, clocked: bool) -> str:
    """Wires from even lanes to alkaid's ports, whose lanes hold only the bits that matter."""
    used = [(lane, int(bits.sum())) for lane, bits in enumerate(logic.inp_kifs.T) if bits.sum()]
    inputs = ", ".join(f"s_axis_tdata[{lane * in_width}+:{width}]" for lane, width in reversed(used))
    clock = ".clk(clk), " if clocked else ""
    lines = [
        f"wire [{int(logic.out_kifs.sum()) - 1}:0] raw;",
        f"alkaid_core core ({clock}.model_inp({{{inputs}}}), .model_out(raw));",
    ]
    low = 0
    for lane, (signed, whole, fraction) in enumerate(logic.out_kifs.T.tolist()):
        width = signed + whole + fraction
        value = f"raw[{low}+:{width}]" if width else "0"
        value = f"$signed({value})" if signed else value
        lines.append(f"assign parts[{lane * part_width}+:{part_width}] = {value} <<< {max(-fraction, 0)};")
        low += width
    return "\n".join(lines) + "\n"
