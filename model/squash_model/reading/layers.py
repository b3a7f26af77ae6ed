"""Layers on tensors, whatever file they come from. Each is named `name`, and raises Refusal if it must."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..graph import Window
from ..layout import INTERLEAVED, PLANAR
from ..ops.affine import Affine
from ..ops.argmax import ArgMax
from ..ops.concat import Concat
from ..ops.conv import Conv
from ..ops.crop import Crop
from ..ops.depth_to_space import DepthToSpace
from ..ops.join import Join
from ..ops.reshape import Reshape
from ..value import Value
from .refusal import Refusal
from .remap import as_map, like, relaid
from .tensor import Tensor


def scaled(name: str, x: Tensor, scale: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> Tensor:
    """x * scale + shift, with constants that broadcast over the tensor."""
    if not all(np.isfinite(np.asarray(each)).all() for each in (scale, shift)):
        raise Refusal("it divides by zero, or takes the root of a negative variance")
    return x.then(Affine(name, x.cells(np.asarray(scale)), x.cells(np.asarray(shift))))


def dense(name: str, x: Tensor, matrix: np.ndarray, steps: np.ndarray | None = None) -> Tensor:
    """A matrix [outputs, inputs] on the last axis: a convolution whose window is what that axis covers."""
    outputs, inputs = matrix.shape
    if x.shape[-1] != inputs:
        raise Refusal(f"its weights take {inputs} values, but its input has {x.shape[-1]}")
    try:
        covered = x.span([-1])
    except Refusal:
        if x.rank < 3:
            raise
        x = relaid(name, x, INTERLEAVED)
        covered = x.span([-1])
    rows, columns, channels = x.map_shape
    window = Window((rows if 0 in covered else 1, columns if 1 in covered else 1))
    groups = 1 if 2 in covered else channels  # Otherwise each channel meets the matrix by itself.
    weights = matrix[:, np.argsort(x.places_along_last(covered))].reshape(outputs, *window.kernel, -1)
    steps = None if steps is None else np.tile(steps, groups)
    layer = Conv(name, np.tile(weights, (groups, 1, 1, 1)), window, np.zeros(channels), steps, groups)
    *places, group = x.collapsed([-1]).compact()
    coordinates = (*places, group.astype(np.int32) * outputs + np.arange(outputs, dtype=np.int32))
    shape = (*x.shape[:-1], outputs)
    return Tensor(x.value.then(layer), tuple(np.broadcast_to(each, shape) for each in coordinates), x.batch)


def conv_transpose(conv: Conv, source: Value, size: tuple[int, int]) -> Value:
    """A transposed convolution, with an output of `size`, as a Conv that makes a block of pixels at once.

    Weight [output, y, x, channel] of `conv` adds input pixel p to output pixel p * stride + (y, x) - pads.
    """
    window, (outputs, *_, channels) = conv.window, conv.weights.shape
    stride, before = np.array(window.stride), np.array(window.pads[:2])
    taps = -(-np.array(window.extent) // stride)
    spread = np.zeros((outputs, *(taps * stride), channels), conv.weights.dtype)
    spread[:, : window.extent[0] : window.dilation[0], : window.extent[1] : window.dilation[1]] = conv.weights
    by_phase = spread.reshape(outputs, taps[0], stride[0], taps[1], stride[1], channels)[:, ::-1, :, ::-1]
    weights = by_phase.transpose(2, 4, 0, 1, 3, 5).reshape(-1, *taps, channels)
    # Blocks that the pads would drop whole are not computed.
    first = np.minimum(before // stride, taps - 1)
    blocks = np.maximum(-(-(before + size) // stride), source.map.shape[:2]) - first
    top, left, bottom, right = np.concatenate(
        [taps - 1 - first, first + blocks - source.map.shape[:2]]
    ).tolist()
    steps = None if conv.steps is None else np.tile(conv.steps, stride.prod())
    kernel = Window((int(taps[0]), int(taps[1])), pads=(top, left, bottom, right))
    value = source.then(Conv(conv.name, weights, kernel, conv.pad_value, steps))
    if window.stride != (1, 1):
        value = value.then(DepthToSpace(conv.name, window.stride))
    cut = before - first * stride
    top, left, bottom, right = np.concatenate([cut, blocks * stride - cut - size]).tolist()
    return (
        value.then(Crop(conv.name, (top, left, bottom, right))) if top or left or bottom or right else value
    )


def join(op: Join, a: Tensor, b: Tensor) -> Tensor:
    """Two tensors combined value by value. One may be broadcast over the other."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    whole = [x for x in (a, b) if math.prod(x.shape) == math.prod(shape) and not x.has_copies]
    if not whole:
        raise Refusal(f"neither of its inputs, of shapes {a.shape} and {b.shape}, has the result's size")
    base = max(whole, key=lambda x: x.map_shape[2]).reshaped(shape)
    return replace(base, value=like(op.name, a, base).then(op, like(op.name, b, base)))


def concat(name: str, parts: Sequence[Tensor], axis: int) -> Tensor:
    """In hardware the parts lie side by side in the channels, whichever axis the tensor joins them on."""
    if len(parts) == 1:
        return parts[0]
    if len({x.map_shape[:2] for x in parts}) > 1:
        parts = [_as_one_pixel(name, x) for x in parts]
    first, axis = parts[0], axis % parts[0].rank
    value = first.value.then(Concat(name), *(x.value for x in parts[1:]))
    shape = (*first.shape[:axis], sum(x.shape[axis] for x in parts), *first.shape[axis + 1 :])
    for order, channel_axis in ((PLANAR, 1), (INTERLEAVED, first.rank - 1)):
        if axis == channel_axis and all(x.holds(order) for x in parts):
            return Tensor.laid_out(value, first.batch, order, shape)
    starts = np.cumsum([0, *(x.map_shape[2] for x in parts[:-1])])
    moved = [(*x.coordinates[:3], x.coordinates[3] + start) for x, start in zip(parts, starts, strict=True)]
    return Tensor(value, tuple(np.concatenate(each, axis) for each in zip(*moved, strict=True)), first.batch)


def argmax(op: ArgMax, x: Tensor, axis: int) -> Tensor:
    """The result has no such axis."""
    moved = x.moved(lambda each: np.moveaxis(each, axis, -1))
    if moved.rank < 2 or moved.shape[0] != x.batch:
        raise Refusal("it compares the images of a batch")
    if x.softmax and x.softmax.axes != x.span([axis]):
        raise Refusal("it must run along the same axis as the softmax before it")
    middle = (1, 1, *moved.shape[1:-1])[-2:]
    value = as_map(op.name, moved.reshaped((x.batch, *middle, moved.shape[-1])))
    return Tensor.laid_out(value.then(op), x.batch, INTERLEAVED, moved.shape[:-1])


def _as_one_pixel(name: str, x: Tensor) -> Tensor:
    if x.value.map.pixels == 1:
        return x
    image, row, column, channel = x.coordinates
    places = np.ravel_multi_index((row, column, channel), x.map_shape)
    value = x.value.then(Reshape(name, 1, 1, x.value.map.size))
    return Tensor(value, (image, np.zeros_like(row), np.zeros_like(row), np.asarray(places)), x.batch)
