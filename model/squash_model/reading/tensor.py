"""Where each value of a file's tensor lies in the map that the hardware streams.

Reshapes and transposes move no data in hardware. They are applied to the values' coordinates instead, which
then tell each later node whether its input is in the order that it needs, and a dense layer how to order its
weights. The coordinates are broadcast views, so they take memory only once a reshape has merged axes.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..graph import Op
from ..layout import INTERLEAVED, PLANAR, Layout, Shape
from ..softmax import Softmax
from ..value import Value
from . import limits
from .refusal import Refusal

_ORDERS = (PLANAR, INTERLEAVED, *itertools.permutations(range(3)))


@dataclass(frozen=True, eq=False)
class Tensor:
    value: Value
    coordinates: tuple[np.ndarray, ...]  # in the tensor's shape: each value's image, row, column, channel
    batch: int
    softmax: Softmax | None = None  # still to be applied to the value

    @classmethod
    def laid_out(cls, value: Value, batch: int, order: tuple[int, ...], shape: Sequence[int]) -> Tensor:
        """The maps of a batch with their axes in `order`, reshaped."""
        limits.require(max(value.map.shape), limits.SIDE, "rows, columns or channels in a map")
        return cls(value, _coordinates(batch, value.map.shape, order), batch).reshaped(shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.coordinates[0].shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def map_shape(self) -> Shape:
        return self.value.map.shape

    def then(self, op: Op) -> Tensor:
        """After an operator that leaves every value in its place."""
        return replace(self, value=self.value.then(op))

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Tensor:
        return replace(self, coordinates=tuple(map(move, self.coordinates)))

    def reshaped(self, shape: Sequence[int]) -> Tensor:
        if math.prod(shape) != math.prod(self.shape):
            raise Refusal(f"it cannot make shape {tuple(shape)} from {self.shape}")
        return self.moved(lambda each: each.reshape(shape))

    def lies_like(self, coordinates: Sequence[np.ndarray]) -> bool:
        pairs = zip(self.coordinates, coordinates, strict=True)
        return all((_compact(own.reshape(other.shape)) == _compact(other)).all() for own, other in pairs)

    def is_ordered(self, order: tuple[int, ...]) -> bool:
        """Whether the values run through the map's axes in that order, whatever the tensor's shape."""
        return self.lies_like(_coordinates(self.batch, self.map_shape, order))

    def holds(self, order: tuple[int, ...]) -> bool:
        """Whether the tensor's axes are the batch and the map's, in that order. A lone row needs no axis."""
        axes = [axis for axis in order if axis != 0 or self.rank == 4]
        return self.shape == (self.batch, *(self.map_shape[axis] for axis in axes)) and self.is_ordered(order)

    def compact(self) -> list[np.ndarray]:
        """The coordinates, as arrays that only broadcast to the tensor's shape."""
        return [_compact(each) for each in self.coordinates]

    def collapsed(self, axes: Sequence[int]) -> Tensor:
        """With each of those axes cut to the one place where a reduction along it puts its result."""
        shape = np.array(self.shape)
        shape[list(axes)] = 1
        return self.moved(lambda each: np.broadcast_to(_compact(each).min(tuple(axes), keepdims=True), shape))

    def order(self) -> tuple[int, ...]:
        """The order in which the values run through the map's axes."""
        if not (order := next(filter(self.is_ordered, _ORDERS), None)):
            raise Refusal("a reshape or transpose has shuffled its values")
        return order

    @property
    def has_an_order(self) -> bool:
        return any(map(self.is_ordered, _ORDERS))

    @property
    def has_copies(self) -> bool:
        """Whether it is its map broadcast to a larger shape."""
        return math.prod(self.shape) != self.batch * self.value.map.size

    def layout(self) -> Layout:
        has_batch = self.shape[:1] == (self.batch,)
        if not has_batch and self.batch > 1:
            raise Refusal("the output does not start with the batch")
        return Layout(self.map_shape, self.order(), self.shape[1:] if has_batch else self.shape)

    def places_along_last(self, covered: Sequence[int]) -> np.ndarray:
        """Along the last axis, each value's flat place among the map's `covered` axes."""
        places = np.zeros(self.shape[-1], np.intp)
        for axis in covered:
            places = places * self.map_shape[axis] + self.compact()[axis + 1]
        rows = places.reshape(-1, self.shape[-1])
        if (rows != rows[0]).any():
            raise Refusal("a reshape or transpose has shuffled its values")
        return rows[0]

    def cells(self, constant: np.ndarray) -> np.ndarray:
        """A constant that is broadcast over the tensor, as [channels] if it can be, or else as a map."""
        try:
            spread = _compact(np.broadcast_to(constant.astype(np.float64), self.shape))
        except ValueError as error:
            raise Refusal(f"a constant of shape {constant.shape} does not fit {self.shape}") from error
        for axes in (1, 3):
            *index, wanted = np.broadcast_arrays(*self.compact()[-axes:], spread)
            cells = np.empty(self.map_shape[-axes:])
            cells[*index] = wanted
            if (cells[*index] == wanted).all():
                return cells
        raise Refusal("its constant differs between the images of a batch")

    def span(self, axes: Sequence[int]) -> tuple[int, ...]:
        """The map's axes that those of the tensor cover."""
        varies = [bool(np.ptp(each, axis=tuple(axes)).any()) for each in self.compact()]
        covered = math.prod(itertools.compress(self.map_shape, varies[1:]))
        if varies[0] or covered != math.prod(self.shape[axis] for axis in axes):
            raise Refusal("its axes are not whole rows, columns or channels of one image")
        return tuple(itertools.compress(range(3), varies[1:]))


def _coordinates(batch: int, shape: Shape, order: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    sizes = (batch, *shape)
    grids = np.indices(sizes, np.min_scalar_type(max(sizes)), sparse=True)
    return tuple(np.broadcast_to(each, sizes).transpose(0, *(axis + 1 for axis in order)) for each in grids)


def _compact(array: np.ndarray) -> np.ndarray:
    """The array with each axis along which it is only broadcast cut to one element."""
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
