"""Readers for the nodes that combine cells: convolutions, dense layers, pools and pads."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from ..graph import Op, Window
from ..layout import INTERLEAVED, PLANAR
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..reading import limits
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from .elementwise import scaled
from .survey import OnnxNode


def conv(node: OnnxNode, x: Tensor) -> Tensor:
    _require_planar(x)
    weights, channels = node.constant(1), x.map_shape[2]
    if weights.ndim != x.rank or weights.shape[1] != channels:
        raise Refusal(f"weights of shape {weights.shape} do not fit an input of shape {x.shape}")
    if tuple(node.attributes.get("kernel_shape", weights.shape[2:])) != weights.shape[2:]:
        raise Refusal("its kernel_shape differs from its weights")
    window = _window(node, x, weights.shape[2:])
    weights = np.moveaxis(weights, 1, -1).reshape(len(weights), *window.kernel, -1)
    result = _planar(
        node, x, Conv(node.name, weights, window, np.zeros(channels), _steps(node, output_axis=0))
    )
    bias = node.constant(2)
    return result if bias is None else scaled(node, result, shift=bias.reshape(-1, *[1] * (x.rank - 2)))


def dense(node: OnnxNode, x: Tensor) -> Tensor:
    """Gemm or MatMul: a convolution whose window is the whole map."""
    matrix, transposed, source = node.constant(1), node.attributes.get("transB", 0), x.value.map
    if matrix.ndim != 2 or x.shape[-1] != source.size:
        raise Refusal(f"it must multiply a whole flattened image by a matrix, but its input is {x.shape}")
    matrix = matrix if transposed else matrix.T
    if matrix.shape[1] != source.size:
        raise Refusal(f"its weights take {matrix.shape[1]} values, but its input has {source.size}")
    weights = matrix[:, np.argsort(x.places())].reshape(-1, *source.shape)
    steps = _steps(node, output_axis=0 if transposed else 1)
    layer = Conv(node.name, weights, Window(source.shape[:2]), np.zeros(source.channels), steps)
    bias = node.constant(2, np.zeros(())) * node.attributes.get("beta", 1.0)
    return scaled(node, _planar(node, x, layer), node.attributes.get("alpha", 1.0), bias)


def pool(node: OnnxNode, x: Tensor) -> Tensor:
    _require_planar(x)
    window = _window(node, x, node.attributes.get("kernel_shape", x.shape[2:]))
    if window.has_empty_positions:
        raise Refusal("a pad is not smaller than the kernel")
    # ceil_mode lets the last window overhang the padding, by cells that never count.
    ends = (np.array(_two(node.shape[2:])) - 1) * window.stride + window.kernel
    overhang = _two((ends - x.map_shape[:2] - window.pads[:2] - window.pads[2:]).clip(min=0))
    if node.attributes.get("count_include_pad") and any(window.pads):
        x = x.then(Pad(node.name, window.pads, np.zeros(x.map_shape[2])))
        window = replace(window, pads=(0, 0, 0, 0))
    window = window.with_more((0, 0, *overhang))
    return x if window == Window((1, 1)) else _planar(node, x, Pool(node.name, _kind(node), window))


def reduce(node: OnnxNode, x: Tensor) -> Tensor:
    """ReduceMean and ReduceMax over rows and columns, which is how exporters write a global pool."""
    axes = [int(axis) % x.rank for axis in node.setting("axes", 1, [])]
    if not axes and node.attributes.get("noop_with_empty_axes"):
        return x
    axes = axes or list(range(x.rank))
    covered = x.span(axes)
    if 2 in covered:
        raise Refusal("it reduces over channels; only rows and columns can be pooled")
    window = Window((x.map_shape[0] if 0 in covered else 1, x.map_shape[1] if 1 in covered else 1))
    result = x.moved(lambda each: each.min(tuple(axes)).reshape(node.shape))
    return result.then(Pool(node.name, _kind(node), window)) if covered else result


def pad(node: OnnxNode, x: Tensor) -> Tensor:
    amounts = np.zeros((2, x.rank), int)
    amounts[:, node.constant(3, slice(None))] = np.reshape(node.setting("pads", 1), (2, -1))
    if not amounts.any():
        return x
    if amounts.min() < 0:
        raise Refusal("negative pads, which crop, are not supported")
    for order, channel_axis in ((PLANAR, 1), (INTERLEAVED, x.rank - 1)):
        if x.holds(order) and not amounts[:, [0, channel_axis]].any():
            before, after = (_two(each, 0) for each in np.delete(amounts, [0, channel_axis], axis=1))
            value = np.asarray(node.setting("value", 2, 0.0), np.float64).item()
            value = -math.inf if value <= float(np.finfo(np.float32).min) else value
            border = Pad(node.name, (*before, *after), np.full(x.map_shape[2], value))
            return Tensor.laid_out(x.value.then(border), x.batch, order, node.shape)
    raise Refusal("only the rows and columns of a map can be padded")


def _kind(node: OnnxNode) -> Literal["max", "average"]:
    return "max" if "Max" in node.op else "average"


def _require_planar(x: Tensor) -> None:
    if not x.holds(PLANAR):
        rows, columns, channels = x.map_shape
        raise Refusal(
            f"its input, of shape {x.shape}, is not the {rows}x{columns} map of {channels} channels "
            "before it: a reshape or transpose has moved values between rows, columns and channels"
        )


def _planar(node: OnnxNode, x: Tensor, op: Op) -> Tensor:
    return Tensor.laid_out(x.value.then(op), x.batch, PLANAR, node.shape)


def _two(values: "np.ndarray | tuple[int, ...] | list[int]", missing: int = 1) -> tuple[int, int]:
    """A pair for rows and columns. A one-dimensional operator works along a single row."""
    return (int(values[0]), int(values[1])) if len(values) == 2 else (missing, int(values[0]))


def _window(node: OnnxNode, x: Tensor, kernel_shape: tuple[int, ...]) -> Window:
    rank = len(kernel_shape)
    kernel, stride = _two(kernel_shape), _two(node.attributes.get("strides", [1] * rank))
    given = node.attributes.get("pads", [0] * 2 * rank)
    before, after = _two(given[:rank], 0), _two(given[rank:], 0)
    if (mode := node.attributes.get("auto_pad", "NOTSET")) not in ("NOTSET", ""):
        if any(given):
            raise Refusal("it has both pads and auto_pad")
        if mode != "VALID":
            total = -np.array(x.map_shape[:2]) % stride + kernel - np.array(stride)
            # From here on, onnxruntime takes the negative padding as a crop.
            if total.min() + (mode == "SAME_LOWER") < (-2 if node.op == "Conv" else -1):
                raise Refusal(f"with so long a stride, runtimes disagree on {mode}; give the pads instead")
            total = total.clip(min=0)
            first = (total + (mode == "SAME_LOWER")) // 2
            before, after = _two(first), _two(total - first)
    window = Window(kernel, stride, (*before, *after))
    limits.require(max(*kernel, *stride, *window.pads), limits.SIDE, f"cells in the window of {node.label}")
    if not node.attributes.get("ceil_mode") and min(np.add(x.map_shape[:2], before) + after - kernel) < 0:
        raise Refusal(f"its {kernel[0]}x{kernel[1]} kernel is larger than its padded input")
    return window


def _steps(node: OnnxNode, output_axis: int) -> np.ndarray | None:
    """Each output's step, if the weights are dequantised integers with no more than one scale an output."""
    steps = node.survey.steps.get(node.proto.input[1])
    if steps is None:
        return None
    rows = np.abs(np.moveaxis(steps, output_axis, 0).reshape(steps.shape[output_axis], -1))
    return rows[:, 0].astype(np.float64) if (rows == rows[:, :1]).all() and rows.all() else None
