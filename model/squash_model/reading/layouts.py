"""A file does not say which axis of its input holds the channels."""

import math
from collections.abc import Iterator

from ..layout import INTERLEAVED, PLANAR, Layout

_ONE_BEAT_FEATURES = 63  # a flat input this short is a single pixel of that many channels


def input_layouts(tensor_shape: tuple[int, ...], shapes: list[tuple[int, ...]]) -> Iterator[Layout]:
    """The maps that the input may hold, likeliest first, from the shapes that it takes before any layer."""
    size = math.prod(tensor_shape)
    shapes = [shape for shape in (tensor_shape, *shapes) if math.prod(shape) == size]
    for first, second, third in (shape for shape in shapes if len(shape) == 3):
        both = [
            Layout((second, third, first), PLANAR, tensor_shape),
            Layout((first, second, third), INTERLEAVED, tensor_shape),
        ]
        yield from reversed(both) if third <= 4 < first else both
    for first, second in (shape for shape in shapes if len(shape) == 2):
        yield Layout((first, second, 1), PLANAR, tensor_shape)
        yield Layout((1, second, first), PLANAR, tensor_shape)
        yield Layout((1, first, second), INTERLEAVED, tensor_shape)
    if len(tensor_shape) == 1:
        if size <= _ONE_BEAT_FEATURES:
            yield Layout((1, 1, size), PLANAR, tensor_shape)
        for channels in (1, 3):
            side = math.isqrt(size // channels)
            if side * side * channels == size:
                yield Layout((side, side, channels), PLANAR, tensor_shape)
        yield Layout((1, size, 1), PLANAR, tensor_shape)
        yield Layout((1, 1, size), PLANAR, tensor_shape)
