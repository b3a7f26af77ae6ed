"""Where each value of an ONNX tensor lies in the map that the hardware streams.

Reshapes and transposes move no data in hardware. They are applied to an array of places instead, which then
tells each later node whether its input is in the order that it needs, and a dense layer how to order its
weights.
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from ..layout import INTERLEAVED, PLANAR, Layout, Shape
from . import limits
from .ops import Op, Softmax, Tap


class Refusal(Exception):
    """Why a node cannot be compiled."""


@dataclass(frozen=True, eq=False)
class CellScaling:
    """x * scale + shift with a value for every cell of the map. Only a dense layer can absorb it."""

    name: str
    scale: np.ndarray
    shift: np.ndarray
    source: Tap


@dataclass(frozen=True, eq=False)
class Tensor:
    name: str
    places: np.ndarray  # in the tensor's shape: each value's flat place in [batch, rows, columns, channels]
    map_shape: Shape
    ops: tuple[Op, ...] = ()  # what makes the map from the input
    scaling: CellScaling | None = None  # still to be applied
    softmax: Softmax | None = None

    @classmethod
    def laid_out(cls, batch: int, layout: Layout, ops: tuple[Op, ...] = ()) -> "Tensor":
        limits.require(max(layout.map_shape), limits.SIDE, "rows, columns or channels in a map")
        return cls("", layout.to_tensors(_places(batch, layout.map_shape)), layout.map_shape, ops)

    @property
    def size(self) -> int:
        return math.prod(self.map_shape)

    @property
    def batch(self) -> int:
        return self.places.size // self.size

    def then(self, *ops: Op) -> "Tensor":
        return replace(self, ops=self.ops + ops)

    def is_ordered(self, order: tuple[int, ...]) -> bool:
        """Whether the values run through the map's axes in that order, whatever the tensor's shape."""
        wanted = _places(self.batch, self.map_shape).transpose(0, *(axis + 1 for axis in order))
        return np.array_equal(self.places.reshape(wanted.shape), wanted)

    def holds(self, order: tuple[int, ...]) -> bool:
        """Whether the tensor's axes are the batch and the map's, in that order. A lone row needs no axis."""
        axes = [axis for axis in order if axis != 0 or self.places.ndim == 4]
        shape = (self.batch, *(self.map_shape[axis] for axis in axes))
        return self.places.shape == shape and self.is_ordered(order)

    def layout(self) -> Layout:
        shape = self.places.shape
        if shape[:1] == (self.batch,) or self.batch == 1:
            for order in (PLANAR, INTERLEAVED, *itertools.permutations(range(3))):
                if self.is_ordered(order):
                    return Layout(self.map_shape, order, shape[shape[:1] == (self.batch,) :])
        raise Refusal("the output shuffles its values, or does not start with the batch")

    def by_image(self) -> np.ndarray:
        """The places of one image's values, which must be the same for every image."""
        rows = self.places.reshape(self.batch, -1)
        if not (rows == rows[0] + self.size * np.arange(self.batch)[:, None]).all():
            raise Refusal("its input mixes the images of a batch")
        return rows[0]

    def tap(self) -> Tap:
        return Tap(self.name, self.by_image(), self.map_shape)

    def cells(self, constant: np.ndarray) -> np.ndarray:
        """A constant that is broadcast over the tensor, as [channels] if it can be, or else as a map."""
        if constant.size == 1:
            return np.full(self.map_shape[2], constant.item(), np.float64)
        cells = np.empty(self.places.size, constant.dtype)
        try:
            cells[self.places] = constant
        except ValueError as error:
            raise Refusal(f"a constant of shape {constant.shape} does not fit {self.places.shape}") from error
        cells = cells.reshape(self.batch, *self.map_shape)
        if (cells != cells[0]).any():
            raise Refusal("its constant differs between the images of a batch")
        return (cells[0, 0, 0] if (cells[0] == cells[0, 0, 0]).all() else cells[0]).astype(np.float64)

    def span(self, axes: list[int]) -> tuple[tuple[int, ...], np.ndarray]:
        """The map's axes that those of the tensor cover, and the first place of each group along them."""
        grouped = np.moveaxis(self.places, axes, range(-len(axes), 0))
        groups = grouped.reshape(-1, math.prod(self.places.shape[axis] for axis in axes))
        full = (self.batch, *self.map_shape)
        varies = [bool(np.ptp(each, axis=1).any()) for each in np.unravel_index(groups, full)]
        if varies[0] or math.prod(itertools.compress(full, varies)) != groups.shape[1]:
            raise Refusal("its axes are not whole rows, columns or channels of one image")
        return tuple(itertools.compress(range(3), varies[1:])), groups.min(axis=1)


def _places(batch: int, shape: Shape) -> np.ndarray:
    return np.arange(batch * math.prod(shape), dtype=np.int32).reshape(batch, *shape)
