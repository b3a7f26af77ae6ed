"""Readers for the operators that only move values, and for those that end a classifier."""

import math
from dataclasses import replace

import numpy as np

from ..layout import INTERLEAVED, PLANAR
from ..ops.argmax import ArgMax
from ..ops.crop import Crop
from ..ops.depth_to_space import DepthToSpace
from ..ops.pad import Pad
from ..ops.resize import Resize
from ..ops.select import Select
from ..reading import layers
from ..reading.refusal import Refusal
from ..reading.remap import relaid
from ..reading.tensor import Tensor
from ..softmax import Softmax
from .file import Operator
from .results import full_width


def reshape(operator: Operator, x: Tensor) -> Tensor:
    return x.reshaped(operator.output.shape)


def transpose(operator: Operator, x: Tensor) -> Tensor:
    return x.moved(lambda each: each.transpose(operator.inputs[1].value))


def pad(operator: Operator, x: Tensor) -> Tensor:
    source, amounts, *fill = operator.inputs
    if not amounts.value.any():
        return x
    value = fill[0].value.item() if fill else source.zero_point * source.is_quantised
    if value <= float(np.finfo(np.float32).min):
        value = -np.inf
    x, order, pads = _border(operator, x, amounts.value)
    border = Pad(operator.name, pads, np.full(x.map_shape[2], value))
    return Tensor.laid_out(full_width(operator, x.value).then(border), x.batch, order, operator.output.shape)


def cut(operator: Operator, x: Tensor) -> Tensor:
    """SLICE or STRIDED_SLICE: of a border, or of some channels."""
    kept = _kept_places(operator, x.shape)
    shape = tuple(map(len, kept))
    if shape[-1] < x.shape[-1] and x.span([-1]) == (2,) and x.is_ordered(INTERLEAVED):
        chosen = x.value.then(Select(operator.name, kept[-1]))
        x, kept[-1] = (
            Tensor.laid_out(chosen, x.batch, INTERLEAVED, (*x.shape[:-1], shape[-1])),
            np.arange(shape[-1]),
        )
    if any((np.diff(places) != 1).any() for places in kept):
        raise Refusal("it skips or reverses rows or columns")
    if shape != x.shape:
        amounts = np.array(
            [(places[0], size - 1 - places[-1]) for places, size in zip(kept, x.shape, strict=True)]
        )
        x, order, pads = _border(operator, x, amounts)
        x = Tensor.laid_out(x.value.then(Crop(operator.name, pads)), x.batch, order, shape)
    return reshape(operator, x)


def resize(operator: Operator, x: Tensor) -> Tensor:
    x, (_, *sizes, _) = relaid(operator.name, x, INTERLEAVED), operator.output.shape
    (rows, spare_rows), (columns, spare_columns) = map(divmod, sizes, x.map_shape[:2], strict=True)
    if spare_rows or spare_columns:
        raise Refusal("its factors are not whole numbers")
    for size, factor in zip(x.map_shape[:2], (rows, columns), strict=True):
        places = np.arange(size * factor)
        aligned = np.floor(places * (size - 1) / max(len(places) - 1, 1) + 0.5)
        if operator.option("alignCorners") and (
            operator.option("halfPixelCenters") or (aligned != places // factor).any()
        ):
            raise Refusal("align_corners copies some pixels more often than others")
    value = x.value.then(Resize(operator.name, (rows, columns)))
    return Tensor.laid_out(value, x.batch, INTERLEAVED, operator.output.shape)


def tile(operator: Operator, x: Tensor) -> Tensor:
    """TILE or BROADCAST_TO. Keras enlarges a map by repeating it along a new axis, which it then merges."""
    shape = operator.output.shape
    x = x.reshaped((1,) * (len(shape) - x.rank) + x.shape)
    for axis in np.flatnonzero(np.not_equal(x.shape, shape)):
        (_, columns, channels), run = x.map_shape, math.prod(x.shape[axis + 1 :])
        if (
            axis == 0
            or x.shape[axis] > 1
            or run not in (channels, columns * channels)
            or not x.is_ordered(INTERLEAVED)
        ):
            raise Refusal("it can repeat only single pixels or rows")
        high, wide = (1, shape[axis]) if run == channels else (shape[axis], 1)
        value = x.value
        if isinstance(value.op, Resize):
            high, wide, value = high * value.op.factors[0], wide * value.op.factors[1], value.inputs[0]
        tiled = (*shape[: axis + 1], *x.shape[axis + 1 :])
        x = Tensor.laid_out(value.then(Resize(operator.name, (high, wide))), x.batch, INTERLEAVED, tiled)
    return x


def depth_to_space(operator: Operator, x: Tensor) -> Tensor:
    block = operator.option("blockSize")
    value = relaid(operator.name, x, INTERLEAVED).value.then(DepthToSpace(operator.name, (block, block)))
    return Tensor.laid_out(value, x.batch, INTERLEAVED, operator.output.shape)


def softmax(operator: Operator, x: Tensor) -> Tensor:
    return replace(x, softmax=Softmax(x.span([-1]), operator.op == "LOG_SOFTMAX"))


def argmax(operator: Operator, x: Tensor) -> Tensor:
    return layers.argmax(ArgMax(operator.name), x, int(operator.inputs[1].value.item()) % x.rank)


def _border(
    operator: Operator, x: Tensor, amounts: np.ndarray
) -> tuple[Tensor, tuple[int, ...], tuple[int, int, int, int]]:
    """The tensor as a map, its order, and the map's border, from the amounts [axes, 2] before and after."""
    if x.rank in (3, 4) and not amounts[0].any():
        if x.holds(PLANAR) and not amounts[1].any():
            order, spatial = PLANAR, amounts[2:]
        elif not amounts[-1].any():
            x, order, spatial = relaid(operator.name, x, INTERLEAVED), INTERLEAVED, amounts[1:-1]
        else:
            raise Refusal("it changes the channels, and only rows and columns have a border")
        (top, bottom), (left, right) = [(0, 0), *spatial.tolist()][-2:]
        return x, order, (top, left, bottom, right)
    raise Refusal("only the rows and columns of a map have a border")


def _kept_places(operator: Operator, shape: tuple[int, ...]) -> list[np.ndarray]:
    """The places along each axis that a slice keeps."""
    if operator.op == "SLICE":
        begin, size = (each.value for each in operator.inputs[1:])
        return [
            np.arange(n)[start:][: count if count >= 0 else None]
            for n, start, count in zip(shape, begin, size, strict=True)
        ]
    if operator.option("ellipsisMask") or operator.option("newAxisMask") or operator.option("offset"):
        raise Refusal("it has an ellipsis, a new axis or an offset")
    kept = [np.arange(size) for size in shape]
    for axis, (start, stop, step) in enumerate(
        zip(*(each.value for each in operator.inputs[1:]), strict=True)
    ):
        start = None if operator.option("beginMask") >> axis & 1 else start
        stop = None if operator.option("endMask") >> axis & 1 else stop
        is_dropped = operator.option("shrinkAxisMask") >> axis & 1
        kept[axis] = kept[axis][start:][:1] if is_dropped else kept[axis][start:stop:step]
    return kept
