"""A quantised model: the integer network, and what the host does before and after it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..errors import SquashError
from ..graph import Graph
from ..layout import Layout
from ..softmax import Softmax
from .coding import InputCoding


@dataclass(frozen=True, eq=False)
class Quantised:
    network: Graph
    coding: InputCoding
    output: Layout
    softmax: Softmax | None
    layers: list[dict[str, Any]]  # a row for each Conv or dense layer; see report.py
    notes: list[str]

    def encode(self, images: np.ndarray) -> np.ndarray:
        """The network's input codes, for integers or floats [n, rows, columns, channels]."""
        return self.coding.encode(self._checked(images))

    def to_floats(self, images: np.ndarray) -> np.ndarray:
        """What the float model should see for the same images, in the same layout."""
        return self.coding.to_floats(self._checked(images))

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """The float32 output, in the ONNX output's layout, for the network's output codes."""
        values = np.reshape(codes, (-1, *self.output.map_shape)) * self.network.output_scale
        values += self.network.output_offset
        if self.softmax:
            values = self.softmax.apply(values)
        return np.ascontiguousarray(self.output.to_tensors(values), np.float32)

    def to_json(self) -> dict[str, Any]:
        """Everything but the network."""
        return {
            "input": asdict(self.coding),
            "output": asdict(self.output),
            "softmax": asdict(self.softmax) if self.softmax else None,
            "layers": self.layers,
            "notes": self.notes,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], network: Graph) -> Quantised:
        try:
            coding, output, softmax = (
                InputCoding(**data["input"]),
                Layout.from_json(data["output"]),
                data["softmax"],
            )
            source = network.input
            suits_input = np.shape(coding.step) in (source.shape, (source.channels,))
            if not suits_input or (coding.format, output.map_shape) != (
                source.format,
                network.maps[-1].shape,
            ):
                raise ValueError("it is for another network")
            softmax = Softmax.from_json(softmax) if softmax else None
            return cls(network, coding, output, softmax, data["layers"], data["notes"])
        except (KeyError, TypeError, ValueError) as error:
            raise SquashError(f"the record of the quantisation is damaged: {error!r}") from error

    def _checked(self, images: np.ndarray) -> np.ndarray:
        images, shape = np.asarray(images), self.network.input.shape
        if images.shape[1:] != shape:
            raise SquashError(f"the design takes images of shape {shape}, not {images.shape[1:]}")
        return images
