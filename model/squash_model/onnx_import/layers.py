"""Readers for the nodes that combine cells: convolutions, dense layers and pools."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ..graph import Window
from ..layout import PLANAR
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..reading import layers, limits
from ..reading.refusal import Refusal
from ..reading.remap import relaid
from ..reading.tensor import Tensor
from ..value import Value
from .survey import OnnxNode


def conv(node: OnnxNode, x: Tensor) -> Tensor:
    x, groups = relaid(node.name, x, PLANAR), node.attributes.get("group", 1)
    weights, channels = node.constant(1), x.map_shape[2]
    _check_weights(node, x, weights.shape[1] * groups)
    window = _window(node, x, weights.shape[2:])
    weights = np.moveaxis(weights, 1, -1).reshape(len(weights), *window.kernel, -1)
    layer = Conv(node.name, weights, window, np.zeros(channels), _steps(node, output_axis=0), groups)
    return _with_bias(node, x, x.value.then(layer))


def conv_transpose(node: OnnxNode, x: Tensor) -> Tensor:
    x, groups = relaid(node.name, x, PLANAR), node.attributes.get("group", 1)
    weights, channels, size = node.constant(1), x.map_shape[2], pair(node.shape[2:])
    _check_weights(node, x, len(weights))
    window = _given_window(node, weights.shape[2:])
    mode = node.attributes.get("auto_pad", "NOTSET")
    if mode.startswith("SAME") or "output_shape" in node.attributes:
        whole = (np.array(x.map_shape[:2]) - 1) * window.stride + window.extent
        total = whole + pair(node.attributes.get("output_padding", [0, 0]), 0) - size
        if total.min() < 0:
            raise Refusal(
                "runtimes disagree on an output larger than the kernel reaches; give the pads instead"
            )
        window = replace(window, pads=(*pair((total + (mode != "SAME_UPPER")) // 2), 0, 0))
    # A group's weights become a block of one dense kernel.
    by_group = weights.reshape(groups, channels // groups, -1, *window.kernel)
    kernel = np.einsum("gcoyx,gh->goyxhc", by_group, np.eye(groups, dtype=weights.dtype))
    steps = _steps(node, output_axis=1)
    steps = None if steps is None else np.tile(steps, groups)
    layer = Conv(node.name, kernel.reshape(-1, *window.kernel, channels), window, np.zeros(channels), steps)
    return _with_bias(node, x, layers.conv_transpose(layer, x.value, size))


def _check_weights(node: OnnxNode, x: Tensor, channels: int) -> None:
    weights, groups = node.constant(1), node.attributes.get("group", 1)
    if weights.ndim != x.rank or channels != x.map_shape[2] or len(weights) % groups:
        raise Refusal(f"weights of shape {weights.shape} do not fit an input of shape {x.shape}")
    if tuple(node.attributes.get("kernel_shape", weights.shape[2:])) != weights.shape[2:]:
        raise Refusal("its kernel_shape differs from its weights")


def _with_bias(node: OnnxNode, x: Tensor, sums: Value) -> Tensor:
    result, bias = Tensor.laid_out(sums, x.batch, PLANAR, node.shape), node.constant(2)
    if bias is None:
        return result
    return layers.scaled(node.name, result, shift=bias.reshape(-1, *[1] * (x.rank - 2)))


def dense(node: OnnxNode, x: Tensor) -> Tensor:
    """Gemm or MatMul."""
    matrix, transposed = node.constant(1), node.attributes.get("transB", 0)
    if matrix.ndim != 2:
        raise Refusal(f"its weights must be a matrix, but have shape {matrix.shape}")
    steps = _steps(node, output_axis=0 if transposed else 1)
    sums = layers.dense(node.name, x, matrix if transposed else matrix.T, steps)
    bias = node.constant(2, np.zeros(())) * node.attributes.get("beta", 1.0)
    return layers.scaled(node.name, sums, node.attributes.get("alpha", 1.0), bias)


def pool(node: OnnxNode, x: Tensor) -> Tensor:
    x = relaid(node.name, x, PLANAR)
    window = _window(node, x, node.attributes.get("kernel_shape", x.shape[2:]))
    if window.has_empty_positions:
        raise Refusal("a pad is not smaller than the kernel")
    # ceil_mode lets the last window overhang the padding, by cells that never count.
    ends = (np.array(pair(node.shape[2:])) - 1) * window.stride + window.kernel
    overhang = pair((ends - x.map_shape[:2] - window.pads[:2] - window.pads[2:]).clip(min=0))
    if node.attributes.get("count_include_pad") and any(window.pads):
        x = x.then(Pad(node.name, window.pads, np.zeros(x.map_shape[2])))
        window = replace(window, pads=(0, 0, 0, 0))
    window = window.with_more((0, 0, *overhang))
    value = x.value if window == Window((1, 1)) else x.value.then(Pool(node.name, _kind(node), window))
    return Tensor.laid_out(value, x.batch, PLANAR, node.shape)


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
    result = x.collapsed(axes).reshaped(node.shape)
    return result.then(Pool(node.name, _kind(node), window)) if covered else result


def _kind(node: OnnxNode) -> Literal["max", "average"]:
    return "max" if "Max" in node.op else "average"


def pair(values: np.ndarray | Sequence[int], missing: int = 1) -> tuple[int, int]:
    """Values for rows and columns. A one-dimensional operator works along a single row."""
    return (int(values[0]), int(values[1])) if len(values) == 2 else (missing, int(values[0]))


def _given_window(node: OnnxNode, kernel: Sequence[int]) -> Window:
    """The window that the attributes give, without auto_pad."""
    rank, given = len(kernel), node.attributes.get
    pads = given("pads", [0] * 2 * rank)
    if any(pads) and given("auto_pad", "NOTSET") not in ("NOTSET", ""):
        raise Refusal("it has both pads and auto_pad")
    stride, dilation = (pair(given(name, [1] * rank)) for name in ("strides", "dilations"))
    window = Window(pair(kernel), stride, (*pair(pads[:rank], 0), *pair(pads[rank:], 0)), dilation)
    limits.require(max(*window.extent, *stride, *pads), limits.SIDE, f"cells in the window of {node.label}")
    return window


def _window(node: OnnxNode, x: Tensor, kernel: Sequence[int]) -> Window:
    window, size = _given_window(node, kernel), np.array(x.map_shape[:2])
    if (mode := node.attributes.get("auto_pad", "")).startswith("SAME"):
        total = -size % window.stride + window.extent - np.array(window.stride)
        # From here on, onnxruntime takes the negative padding as a crop.
        if total.min() + (mode == "SAME_LOWER") < (-2 if node.op == "Conv" else -1):
            raise Refusal(f"with so long a stride, runtimes disagree on {mode}; give the pads instead")
        total = total.clip(min=0)
        first = (total + (mode == "SAME_LOWER")) // 2
        window = replace(window, pads=(*pair(first), *pair(total - first)))
    if not node.attributes.get("ceil_mode") and min(window.positions(x.value.map)) < 1:
        raise Refusal(f"its {window.extent[0]}x{window.extent[1]} kernel is larger than its padded input")
    return window


def _steps(node: OnnxNode, output_axis: int) -> np.ndarray | None:
    """Each output's step, if the weights are dequantised integers with no more than one scale an output."""
    steps = node.survey.steps.get(node.proto.input[1])
    if steps is None:
        return None
    rows = np.abs(np.moveaxis(steps, output_axis, 0).reshape(steps.shape[output_axis], -1))
    return rows[:, 0].astype(np.float64) if (rows == rows[:, :1]).all() and rows.all() else None
