"""Readers for the nodes that combine cells: convolutions, dense layers, pools and pads."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from ..graph import Pads, Window
from ..layout import INTERLEAVED, PLANAR, Layout, Shape
from . import limits
from .elementwise import scaled
from .graph import Node
from .ops import Affine, Linear, Op, Padding, Pooling
from .tensor import Refusal, Tensor

_NO_PADS = (0, 0, 0, 0)


def conv(node: Node, x: Tensor) -> Tensor:
    _require_planar(x)
    weights = node.constant(1)
    if weights.ndim != x.places.ndim or weights.shape[1] != x.map_shape[2]:
        raise Refusal(f"weights of shape {weights.shape} do not fit an input of shape {x.places.shape}")
    if tuple(node.attributes.get("kernel_shape", weights.shape[2:])) != weights.shape[2:]:
        raise Refusal("its kernel_shape differs from its weights")
    window, source, ops = _window(node, x, weights.shape[2:]), x.tap(), x.ops
    if ops and isinstance(border := ops[-1], Padding) and border.value == 0:
        window = replace(window, pads=_sum(window.pads, border.pads))
        source, ops = border.source, ops[:-1]
    weights = np.moveaxis(weights, 1, -1).reshape(len(weights), *window.kernel, -1)
    ops += (Linear(node.name, weights, window, source, _steps(node, output_axis=0)),)
    result = _planar(node, x, ops)
    bias = node.constant(2)
    return (
        result if bias is None else scaled(node, result, shift=bias.reshape(-1, *[1] * (x.places.ndim - 2)))
    )


def dense(node: Node, x: Tensor) -> Tensor:
    """Gemm or MatMul: a convolution whose window is the whole map."""
    matrix, transposed = node.constant(1), node.attributes.get("transB", 0)
    if matrix.ndim != 2 or x.places.shape[-1] != x.size:
        raise Refusal(
            f"it must multiply a whole flattened image by a matrix, but its input is {x.places.shape}"
        )
    matrix = matrix if transposed else matrix.T
    if matrix.shape[1] != x.size:
        raise Refusal(f"its weights take {matrix.shape[1]} values, but its input has {x.size}")
    weights = matrix[:, np.argsort(x.by_image())].reshape(-1, *x.map_shape)
    source, steps, shift = x.tap(), _steps(node, output_axis=0 if transposed else 1), np.zeros(len(weights))
    if x.scaling:
        shift = (weights * x.scaling.shift).sum((1, 2, 3))
        weights, source, steps = weights * x.scaling.scale, x.scaling.source, None
    alpha = node.attributes.get("alpha", 1.0)
    ops = (
        *x.ops,
        Linear(node.name, weights, Window(x.map_shape[:2]), source, steps),
        Affine(node.name, np.full(len(weights), alpha), shift * alpha),
    )
    result = Tensor.laid_out(x.batch, Layout((1, 1, len(weights)), PLANAR, (len(weights),)), ops)
    result = replace(result, places=result.places.reshape(node.shape))
    bias = node.constant(2)
    return result if bias is None else scaled(node, result, shift=bias * node.attributes.get("beta", 1.0))


def pool(node: Node, x: Tensor) -> Tensor:
    _require_planar(x)
    window = _window(node, x, node.attributes.get("kernel_shape", x.places.shape[2:]))
    if window.has_empty_positions:
        raise Refusal("a pad is not smaller than the kernel")
    # ceil_mode lets the last window overhang the padding, by cells that never count.
    overhang = [
        max(0, (count - 1) * stride + kernel - (size + window.pads[axis] + window.pads[axis + 2]))
        for axis, (count, stride, kernel, size) in enumerate(
            zip(_two(node.shape[2:]), window.stride, window.kernel, x.map_shape, strict=False)
        )
    ]
    ops, pads = x.ops, window.pads
    if node.attributes.get("count_include_pad") and any(pads):
        ops, pads = (*ops, Padding(node.name, pads, 0.0, x.tap())), _NO_PADS
    window = replace(window, pads=_sum(pads, _pads([0, 0, *overhang])))
    if _kind(node) == "max" and ops and isinstance(border := ops[-1], Padding) and border.value == -math.inf:
        ops, window = ops[:-1], replace(window, pads=_sum(window.pads, border.pads))
        if window.has_empty_positions:
            raise Refusal("a window holds nothing but infinite padding")
    if window != Window((1, 1)):
        ops += (Pooling(node.name, _kind(node), window),)
    return _planar(node, x, ops)


def reduce(node: Node, x: Tensor) -> Tensor:
    """ReduceMean and ReduceMax over rows and columns, which is how exporters write a global pool."""
    axes = [int(axis) for axis in node.setting("axes", 1, [])]
    if not axes and node.attributes.get("noop_with_empty_axes"):
        return x
    covered, firsts = x.span(axes or list(range(x.places.ndim)))
    if 2 in covered:
        raise Refusal("it reduces over channels; only rows and columns can be pooled")
    rows, columns, channels = x.map_shape
    window = Window((rows if 0 in covered else 1, columns if 1 in covered else 1))
    shape: Shape = (rows // window.kernel[0], columns // window.kernel[1], channels)
    places = np.ravel_multi_index(np.unravel_index(firsts, (x.batch, *x.map_shape)), (x.batch, *shape))
    result = Tensor("", np.reshape(places, node.shape), shape, x.ops)
    return result.then(Pooling(node.name, _kind(node), window)) if covered else result


def pad(node: Node, x: Tensor) -> Tensor:
    rank = x.places.ndim
    amounts = np.zeros((2, rank), int)
    amounts[:, node.constant(3, slice(None))] = np.reshape(node.setting("pads", 1), (2, -1))
    if not amounts.any():
        return x
    if amounts.min() < 0:
        raise Refusal("negative pads, which crop, are not supported")
    for order, channel_axis in ((PLANAR, 1), (INTERLEAVED, rank - 1)):
        if x.holds(order) and not amounts[:, [0, channel_axis]].any():
            before, after = (_two(each, 0) for each in np.delete(amounts, [0, channel_axis], axis=1))
            rows, columns, channels = x.map_shape
            shape = (rows + before[0] + after[0], columns + before[1] + after[1], channels)
            value = np.asarray(node.setting("value", 2, 0.0), np.float64).item()
            value = -math.inf if value <= float(np.finfo(np.float32).min) else value
            border = Padding(node.name, (*before, *after), value, x.tap())
            return Tensor.laid_out(x.batch, Layout(shape, order, node.shape[1:]), (*x.ops, border))
    raise Refusal("only the rows and columns of a map can be padded")


def _kind(node: Node) -> Literal["max", "average"]:
    return "max" if "Max" in node.op else "average"


def _require_planar(x: Tensor) -> None:
    if not x.holds(PLANAR):
        rows, columns, channels = x.map_shape
        raise Refusal(
            f"its input, of shape {x.places.shape}, is not the {rows}x{columns} map of {channels} channels "
            "before it: a reshape or transpose has moved values between rows, columns and channels"
        )


def _planar(node: Node, x: Tensor, ops: tuple[Op, ...]) -> Tensor:
    layout = Layout((*_two(node.shape[2:]), node.shape[1]), PLANAR, node.shape[1:])
    return Tensor.laid_out(x.batch, layout, ops)


def _two(values: "np.ndarray | tuple[int, ...] | list[int]", missing: int = 1) -> tuple[int, int]:
    """A pair for rows and columns. A one-dimensional operator works along a single row."""
    return (int(values[0]), int(values[1])) if len(values) == 2 else (missing, int(values[0]))


def _pads(values: list[int]) -> Pads:
    top, left, bottom, right = values
    return top, left, bottom, right


def _sum(first: Pads, second: Pads) -> Pads:
    return _pads([a + b for a, b in zip(first, second, strict=True)])


def _window(node: Node, x: Tensor, kernel_shape: tuple[int, ...]) -> Window:
    rank = len(kernel_shape)
    kernel, stride = _two(kernel_shape), _two(node.attributes.get("strides", [1] * rank))
    given = node.attributes.get("pads", [0] * 2 * rank)
    before, after = _two(given[:rank], 0), _two(given[rank:], 0)
    if (mode := node.attributes.get("auto_pad", "NOTSET")) not in ("NOTSET", ""):
        if any(given):
            raise Refusal("it has both pads and auto_pad")
        if mode != "VALID":
            total = -np.array(x.map_shape[:2]) % stride + kernel - np.array(stride)
            if total.min() + (mode == "SAME_LOWER") < -2:
                raise Refusal(f"with so long a stride, runtimes disagree on {mode}; give the pads instead")
            total = total.clip(min=0)
            first = (total + (mode == "SAME_LOWER")) // 2
            before, after = _two(first), _two(total - first)
    window = Window(kernel, stride, (*before, *after))
    limits.require(max(*kernel, *stride, *window.pads), limits.SIDE, f"cells in the window of {node.label}")
    if not node.attributes.get("ceil_mode") and min(np.add(x.map_shape[:2], before) + after - kernel) < 0:
        raise Refusal(f"its {kernel[0]}x{kernel[1]} kernel is larger than its padded input")
    return window


def _steps(node: Node, output_axis: int) -> np.ndarray | None:
    """Each output's step, if the weights are dequantised integers with no more than one scale an output."""
    steps = node.graph.steps.get(node.proto.input[1])
    if steps is None:
        return None
    rows = np.abs(np.moveaxis(steps, output_axis, 0).reshape(steps.shape[output_axis], -1))
    return rows[:, 0].astype(np.float64) if (rows == rows[:, :1]).all() and rows.all() else None
