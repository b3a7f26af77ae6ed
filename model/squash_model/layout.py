"""How the values of a [rows, columns, channels] map lie in an ONNX tensor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Shape = tuple[int, int, int]  # rows, columns, channels

PLANAR = (2, 0, 1)
INTERLEAVED = (0, 1, 2)


@dataclass(frozen=True)
class Layout:
    """The tensor is the map with its axes put in `order`, then reshaped. Neither shape counts the batch."""

    map_shape: Shape
    order: tuple[int, ...]
    tensor_shape: tuple[int, ...]

    @property
    def name(self) -> str:
        """NCHW, NHWC, NHW or flat; NCW or NWC for a single row; otherwise the tensor's shape."""
        rows, columns, channels = self.map_shape
        planar = self.order == PLANAR
        alike = channels == 1 or rows * columns == 1  # both orders are the same
        for name, shape, right_order in [
            ("NCHW", (channels, rows, columns), planar),
            ("NHWC", self.map_shape, self.order == INTERLEAVED),
            ("NHW", (rows, columns), alike),
            ("flat", (rows * columns * channels,), planar or alike),
            ("NCW", (channels, columns), planar),
            ("NWC", (columns, channels), self.order == INTERLEAVED),
        ]:
            if shape == self.tensor_shape and right_order:
                return name
        return "x".join(map(str, ("N", *self.tensor_shape)))

    def to_tensors(self, maps: np.ndarray) -> np.ndarray:
        return maps.transpose(0, *(axis + 1 for axis in self.order)).reshape(len(maps), *self.tensor_shape)

    def to_maps(self, tensors: np.ndarray) -> np.ndarray:
        ordered = tensors.reshape(len(tensors), *(self.map_shape[axis] for axis in self.order))
        return ordered.transpose(0, *(np.argsort(self.order) + 1))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Layout:
        """The inverse of dataclasses.asdict."""
        return cls(tuple(data["map_shape"]), tuple(data["order"]), tuple(data["tensor_shape"]))
