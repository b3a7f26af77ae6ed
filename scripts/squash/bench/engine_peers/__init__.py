"""Other ways to build a constant dot product, with `sq_dot`'s ports. Only `plain` takes signed inputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from squash_model import rtl
from squash_model.engine import sum_format
from squash_model.fixed import Format
from squash_tb.engines import DotProduct
from squash_tb.harness import Bus
from squash_tb.launcher import Dut

_HERE = Path(__file__).parent


def plain(weights: np.ndarray, codes: Format) -> DotProduct:
    """`x * weight`, summed, as the tanh paper maps it."""
    parameters = {
        "INPUTS": weights.shape[1],
        "SIGNED": int(codes.signed),
        **_weight_parameters(weights, codes),
    }
    core = f"peer_plain #({rtl.parameter_list(parameters)}) core (.x(s_axis_tdata), .y(parts));\n"
    texts = {"peer_plain.v": (_HERE / "peer_plain.v").read_text(), "core.vh": core}
    return around_core(texts, weights, codes, serial=False)


def digit_format(codes: Format, serial: bool) -> Format:
    return Format(1, False) if serial else codes


def around_core(
    texts: Mapping[str, str], weights: np.ndarray, codes: Format, serial: bool, stages: int = 0
) -> DotProduct:
    """A core in `peer_stream`. If `serial`, the core takes one bit of each input."""
    digit = digit_format(codes, serial)
    parameters = {
        "BEAT_W": weights.shape[1] * digit.width,
        "DIGITS": codes.width // digit.width,
        "OUTPUTS": len(weights),
        "PART_W": sum_format(weights, digit).width,
        "STAGES": stages,
        "SUM_W": sum_format(weights, codes).width,
    }
    dut = Dut("peer_stream", parameters, [_HERE / "peer_stream.v", *rtl.sources("sq_counter")], texts)
    return DotProduct(dut, weights, codes, parameters["DIGITS"])


@dataclass(frozen=True, eq=False)
class _Folded(DotProduct):
    def beats(self, x: np.ndarray) -> tuple[Bus, np.ndarray]:
        return Bus(self.codes, x.shape[1] // self.digits), x


def folded(weights: np.ndarray, codes: Format, clocks: int) -> DotProduct:
    """As many LUT multipliers as give a result every `clocks` clocks, which must divide the inputs."""
    by_lane = weights.reshape(len(weights), clocks, -1).swapaxes(1, 2)
    parameters = {"LANES": by_lane.shape[1], "STEPS": clocks, **_weight_parameters(by_lane, codes)}
    sources = [_HERE / "peer_folded.v", *rtl.sources("sq_counter", "sq_table")]
    return _Folded(Dut("peer_folded", parameters, sources), weights, codes, clocks)


def _weight_parameters(weights: np.ndarray, codes: Format) -> dict[str, rtl.Parameter]:
    width = Format.holding(min(weights.min(), -2), weights.max()).width
    return {
        "IN_W": codes.width,
        "OUTPUTS": len(weights),
        "SUM_W": sum_format(weights.reshape(len(weights), -1), codes).width,
        "WEIGHT_W": width,
        "WEIGHTS": rtl.Bits.pack(weights, width),
    }
