"""Readers for the nodes that only move, copy or drop values."""

import math
from collections.abc import Callable

import numpy as np

from ..layout import INTERLEAVED, PLANAR
from ..ops.argmax import ArgMax
from ..ops.crop import Crop
from ..ops.pad import Pad
from ..ops.resize import Resize
from ..ops.select import Select
from ..reading import layers
from ..reading.refusal import Refusal
from ..reading.remap import as_map, relaid
from ..reading.tensor import Tensor
from .layers import pair
from .survey import OnnxNode, integer_limits

# Where an output pixel y lies in the input, for a scale s and an input of n pixels.
SOURCES = {
    "asymmetric": lambda y, s, n: y / s,
    "align_corners": lambda y, s, n: y * (n - 1) / max(len(y) - 1, 1),
    "tf_half_pixel_for_nn": lambda y, s, n: (y + 0.5) / s,
    **dict.fromkeys(
        ("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric"), lambda y, s, n: (y + 0.5) / s - 0.5
    ),
}
NEAREST: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
}


def reshape(node: OnnxNode, x: Tensor) -> Tensor:
    return x.reshaped(node.shape)


def transpose(node: OnnxNode, x: Tensor) -> Tensor:
    return x.moved(lambda each: each.transpose(node.attributes.get("perm")))


def cast(node: OnnxNode, x: Tensor) -> Tensor:
    """A cast that keeps the values, but for a float's last bits."""
    source, result = node.survey.dtype(node.proto.input[0]), node.survey.dtype(node.output)
    given, kept = integer_limits(source), integer_limits(result)
    if isinstance(x.value.op, ArgMax):
        given = 0, x.value.inputs[0].map.channels - 1
    holds_the_integers = given and kept and kept[0] <= given[0] and given[1] <= kept[1]
    if not (holds_the_integers or result.name in ("float16", "bfloat16", "float32", "float64")):
        raise Refusal(f"a cast from {source} to {result} changes the values")
    return x


def expand(node: OnnxNode, x: Tensor) -> Tensor:
    """Its result can only meet a whole map in arithmetic, which does the copying."""
    return x.moved(lambda each: np.broadcast_to(each, node.shape))


def concat(node: OnnxNode, *parts: Tensor) -> Tensor:
    if len(parts) != len(node.proto.input):
        raise Refusal("one of its inputs is a constant")
    return layers.concat(node.name, parts, node.attributes["axis"])


def argmax(node: OnnxNode, x: Tensor) -> Tensor:
    op = ArgMax(node.name, last=bool(node.attributes.get("select_last_index")))
    return layers.argmax(op, x, node.attributes.get("axis", 0)).reshaped(node.shape)


def depth_to_space(node: OnnxNode, x: Tensor) -> Tensor:
    (images, _, rows, columns), size = x.shape, node.attributes["blocksize"]
    if node.attributes.get("mode") == "CRD":
        split, order = (images, node.shape[1], size, size, rows, columns), (0, 4, 2, 5, 3, 1)
    else:
        split, order = (images, size, size, node.shape[1], rows, columns), (0, 4, 1, 5, 2, 3)
    blocks = relaid(node.name, x, PLANAR).reshaped(split).moved(lambda each: each.transpose(order))
    value = as_map(node.name, blocks.reshaped((images, *node.shape[2:], node.shape[1])))
    return Tensor.laid_out(value, x.batch, PLANAR, node.shape)


def resize(node: OnnxNode, x: Tensor) -> Tensor:
    """Resize or Upsample, if each pixel becomes a block of copies."""
    x, order, axes = _rows_and_columns(node, x, np.subtract(node.shape, x.shape), "resized")
    is_old = node.op == "Upsample" or node.survey.opset < 11
    source = SOURCES[
        node.attributes.get("coordinate_transformation_mode", "asymmetric" if is_old else "half_pixel")
    ]
    nearest = NEAREST[node.attributes.get("nearest_mode", "floor" if is_old else "round_prefer_floor")]
    scales = np.divide(node.shape, x.shape)
    if len(given := node.setting("scales", 1 if is_old else 2, [])):
        scales[node.attributes.get("axes", slice(None))] = given
    for size, new_size, scale in zip(x.shape, node.shape, scales, strict=True):
        places = np.arange(new_size)
        taken = nearest(source(places, scale, size)).clip(0, size - 1)
        if new_size % size or not np.array_equal(taken, places // (new_size // size)):
            raise Refusal("only an enlargement that copies each pixel a whole number of times is supported")
    factors = pair([node.shape[axis] // x.shape[axis] for axis in axes])
    value = x.value if factors == (1, 1) else x.value.then(Resize(node.name, factors))
    return Tensor.laid_out(value, x.batch, order, node.shape)


def pad(node: OnnxNode, x: Tensor) -> Tensor:
    amounts = np.zeros((2, x.rank), int)
    amounts[:, node.constant(3, slice(None))] = np.reshape(node.setting("pads", 1), (2, -1))
    if not amounts.any():
        return x
    x, order, axes = _rows_and_columns(node, x, np.abs(amounts).sum(0), "padded")
    if (amounts < 0).any():
        x = x.then(Crop(node.name, _sides(-amounts[:, axes].clip(max=0))))
    if (amounts > 0).any():
        value = np.asarray(node.setting("value", 2, 0.0), np.float64).item()
        value = -math.inf if value <= float(np.finfo(np.float32).min) else value
        x = x.then(Pad(node.name, _sides(amounts[:, axes].clip(min=0)), np.full(x.map_shape[2], value)))
    return Tensor.laid_out(x.value, x.batch, order, node.shape)


def cut(node: OnnxNode, x: Tensor) -> Tensor:
    """A Slice: a crop of rows and columns, and any choice of channels."""
    starts, ends = node.setting("starts", 1), node.setting("ends", 2)
    kept = [range(size) for size in x.shape]
    steps = node.constant(4, [1] * len(starts))
    for axis, *bounds in zip(node.setting("axes", 3, range(len(starts))), starts, ends, steps, strict=True):
        kept[axis] = kept[axis][slice(*bounds)]
    changed = [each != range(size) for each, size in zip(kept, x.shape, strict=True)]
    if not any(changed):
        return x
    if x.rank == 2 and not changed[0]:
        value = as_map(node.name, x.moved(lambda each: each[:, None, None, kept[1]]))
        return Tensor.laid_out(value, x.batch, PLANAR, node.shape)
    order = INTERLEAVED if x.holds(INTERLEAVED) and not x.holds(PLANAR) else PLANAR
    x, (channel_axis, axes) = relaid(node.name, x, order), _axes(x, order)
    if changed[0] or any(kept[axis].step != 1 for axis in axes):
        raise Refusal("it cuts the batch, or skips rows or columns")
    borders = np.array([(kept[axis].start, x.shape[axis] - kept[axis].stop) for axis in axes]).T
    if changed[channel_axis]:
        x = x.then(Select(node.name, np.array(kept[channel_axis])))
    value = x.value.then(Crop(node.name, _sides(borders))) if borders.any() else x.value
    return Tensor.laid_out(value, x.batch, order, node.shape)


def _rows_and_columns(
    node: OnnxNode, x: Tensor, changed: np.ndarray, how: str
) -> tuple[Tensor, tuple[int, ...], list[int]]:
    """The tensor as a map whose rows and columns take in the `changed` axes; its order; and their axes."""
    orders = [order for order in (PLANAR, INTERLEAVED) if not (changed[0] or changed[_axes(x, order)[0]])]
    held = [order for order in orders if x.holds(order)]
    if not held and (not orders or x.holds(PLANAR) or x.holds(INTERLEAVED)):
        raise Refusal(f"only the rows and columns of a map can be {how}")
    order = (held or orders)[0]
    return relaid(node.name, x, order), order, _axes(x, order)[1]


def _axes(x: Tensor, order: tuple[int, ...]) -> tuple[int, list[int]]:
    """The tensor's axis for the channels, and those for the rows and columns."""
    return (1, list(range(2, x.rank))) if order == PLANAR else (x.rank - 1, list(range(1, x.rank - 1)))


def _sides(amounts: np.ndarray) -> tuple[int, int, int, int]:
    return *pair(amounts[0], 0), *pair(amounts[1], 0)
