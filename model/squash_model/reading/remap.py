"""Moves a tensor's values, where a layer needs it as another map than the one that it holds."""

import math

import numpy as np

from ..layout import INTERLEAVED
from ..ops.conv import Conv
from ..ops.depth_to_space import DepthToSpace
from ..ops.pool import Pool
from ..ops.reshape import Reshape
from ..ops.select import Select
from ..value import Value
from .refusal import Refusal
from .tensor import Tensor


def relaid(name: str, x: Tensor, order: tuple[int, ...]) -> Tensor:
    """The tensor, holding the map that its own axes describe in that order. A lone row needs no axis."""
    if x.holds(order):
        return x
    # Before any layer, another reading of the input does this for nothing.
    if x.rank not in (3, 4) or not any(isinstance(each.op, Conv | Pool) for each in x.value.history()):
        raise _shuffled(x)
    sizes = list(x.shape[1:])
    if x.rank == 3:
        sizes.insert(order.index(0), 1)
    return Tensor.laid_out(as_map(name, _channels_last(x, order, sizes)), x.batch, order, x.shape)


def like(name: str, x: Tensor, base: Tensor) -> Value:
    """The map of `x`, broadcast and arranged as that of `base`. A value for each channel stays one pixel."""
    x = x.moved(lambda each: np.broadcast_to(each, base.shape))
    if x.map_shape == base.map_shape and x.lies_like(base.coordinates):
        return x.value
    order = base.order()
    x = _channels_last(x, order, [base.map_shape[axis] for axis in order])
    pixel = x.moved(lambda each: each[:, :1, :1])
    is_one_pixel = x.lies_like([np.broadcast_to(each, x.shape) for each in pixel.coordinates])
    return as_map(name, pixel if is_one_pixel else x)


def as_map(name: str, x: Tensor) -> Value:
    """The map that a tensor [batch, rows, columns, channels] is."""
    value, source, (images, rows, columns, channels) = x.value, x.value.map, x.shape
    if images != x.batch:
        raise Refusal("its input mixes the images of a batch")
    if math.prod(x.shape[1:]) == source.size and x.is_ordered(INTERLEAVED):
        return value if x.shape[1:] == source.shape else value.then(Reshape(name, rows, columns, channels))
    if rows * columns == 1 and source.pixels > 1:
        value = value.then(Reshape(name, 1, 1, source.size))
        return value.then(Select(name, x.places_along_last((0, 1, 2))))
    if rows % source.rows or columns % source.columns:
        raise _shuffled(x)

    # Each pixel may become a block of pixels, made of its own channels.
    block = rows // source.rows, columns // source.columns
    shape = (images, source.rows, block[0], source.columns, block[1], channels)
    blocks, (image, row, _, column, *_) = x.reshaped(shape), np.indices(shape, sparse=True)
    chosen = blocks.coordinates[3][:1, :1, :, :1]
    if not blocks.lies_like([np.broadcast_to(each, shape) for each in (image, row, column, chosen)]):
        raise _shuffled(x)
    if not np.array_equal(chosen.ravel(), np.arange(source.channels)):
        value = value.then(Select(name, chosen.ravel().astype(np.intp)))
    if block == (1, 1):
        return value
    return value.then(
        Reshape(name, rows, columns, channels) if source.pixels == 1 else DepthToSpace(name, block)
    )


def _channels_last(x: Tensor, order: tuple[int, ...], sizes: list[int]) -> Tensor:
    return x.moved(lambda each: each.reshape(-1, *sizes).transpose(0, *(np.argsort(order) + 1)))


def _shuffled(x: Tensor) -> Refusal:
    rows, columns, channels = x.map_shape
    return Refusal(
        f"its input is not the {rows}x{columns} map of {channels} channels before it: "
        "a reshape or transpose has moved values between rows, columns and channels"
    )
