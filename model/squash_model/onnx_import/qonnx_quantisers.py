"""Readers for the quantisers of QONNX, which Brevitas and QKeras export."""

import numpy as np

from ..ops.round import Round
from ..reading.layers import scaled
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from .survey import OnnxNode

_MODES = {
    "ROUND": "half_even",
    "HALF_EVEN": "half_even",
    "HALF_UP": "half_away",
    "HALF_DOWN": "half_to_zero",
    "FLOOR": "floor",
    "CEIL": "ceil",
    "UP": "away",
    "DOWN": "to_zero",
}
_WIDEST = 32


def int_quant(node: OnnxNode, x: Tensor) -> Tensor:
    step, zero_point = _constants(node, 4)[:2]
    bits, signed = _bits(node, 3), bool(node.attributes.get("signed", 1))
    x = scaled(node.name, x, 1 / step, zero_point)
    if bits == 1 and signed:
        x = _sign(node, x)
    else:
        x = x.then(Round(node.name, *_limits(node, bits, narrow=1), _mode(node, "ROUND"), exact=True))
    return scaled(node.name, x, step, -zero_point * step)


def bipolar_quant(node: OnnxNode, x: Tensor) -> Tensor:
    return scaled(node.name, _sign(node, x), _constants(node, 2)[0])


def trunc(node: OnnxNode, x: Tensor) -> Tensor:
    """Drops an integer's low bits. The second version also clips, and rescales the zero point."""
    step, zero_point, *_, output_step, _ = _constants(node, 5, 6)
    unlimited = -(1 << _WIDEST), 1 << _WIDEST
    x = scaled(node.name, x, 1 / step, zero_point).then(Round(node.name, *unlimited, exact=True))
    if len(node.proto.input) == 5:
        divisor, limits, output_step = np.exp2(_bits(node, 3) - _bits(node, 4)), unlimited, step
    else:
        divisor, limits = (
            np.exp2(np.rint(np.log2(output_step / step))),
            _limits(node, _bits(node, 5), narrow=0),
        )
        zero_point = zero_point / divisor
    x = scaled(node.name, x, 1 / divisor).then(Round(node.name, *limits, _mode(node, "FLOOR"), exact=True))
    return scaled(node.name, x, output_step, -zero_point * output_step)


def _sign(node: OnnxNode, x: Tensor) -> Tensor:
    """1 from zero up, and otherwise -1."""
    return scaled(node.name, x.then(Round(node.name, -1, 0, "floor", exact=True)), 2.0, 1.0)


def _constants(node: OnnxNode, *counts: int) -> list[np.ndarray]:
    if len(node.proto.input) not in counts or not all(node.proto.input):
        raise Refusal(f"it must have {' or '.join(map(str, counts))} inputs")
    return [node.constant(place).astype(np.float64) for place in range(1, len(node.proto.input))]


def _bits(node: OnnxNode, place: int) -> int:
    widths = np.unique(node.constant(place))
    if len(widths) != 1 or widths[0] not in range(1, _WIDEST + 1):
        raise Refusal(f"its bit width must be one whole number from 1 to {_WIDEST}")
    return int(widths[0])


def _limits(node: OnnxNode, bits: int, narrow: int) -> tuple[int, int]:
    narrow = int(bool(node.attributes.get("narrow", narrow)))
    if node.attributes.get("signed", 1):
        return -(1 << (bits - 1)) + narrow, (1 << (bits - 1)) - 1
    return 0, (1 << bits) - 1 - narrow


def _mode(node: OnnxNode, default: str) -> str:
    name = node.attributes.get("rounding_mode", default)
    if str(name).upper() not in _MODES:
        raise Refusal(f"rounding_mode = {name!r:.40} is not supported")
    return _MODES[name.upper()]
