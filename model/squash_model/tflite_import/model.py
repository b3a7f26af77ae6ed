"""A loaded TFLite model: its graph, and its true outputs from LiteRT."""

from functools import cached_property

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from ..errors import SquashError
from ..model import InputCodes, Model
from .file import File, interpreter_for, litert_errors
from .read import read_graph


class TfliteModel(Model):
    suffix = ".tflite"

    def __init__(self, content: bytes, source: str) -> None:
        self._file = File(content, source)
        self._read = read = read_graph(self._file)
        super().__init__(read.graph, read.input_layout, read.output_layout, read.softmax)
        self.integer_input = self._file.input.is_quantised
        if read.codes:  # QUANTIZE rounds ties away from zero; a user's own code would round as numpy does.
            rounding = "half_even" if self.integer_input else "half_away"
            self.input_codes = InputCodes(read.codes.scale, read.codes.zero_point, rounding)

    def to_bytes(self) -> bytes:
        return self._file.content

    def run(self, images: np.ndarray) -> np.ndarray:
        """LiteRT's output as floats. It is taken before any final softmax, which is applied in float."""
        if images.shape[1:] != self.input_shape:
            raise SquashError(f"the model takes images of shape {self.input_shape}, not {images.shape[1:]}")
        source, last = self._file.input, self._read.last
        tensors = self.input_layout.to_tensors(images).astype(np.float32)
        if source.is_quantised:
            codes = np.rint(tensors / np.float32(source.scale)) + source.zero_point
            tensors = codes.clip(source.format.min, source.format.max)
        batch, results = source.shape[0], []
        for start in range(0, len(images), batch):
            with litert_errors():
                given = np.resize(tensors[start : start + batch], source.shape)
                self._interpreter.set_tensor(source.index, given.astype(source.type.lower()))
                self._interpreter.invoke()
                results.append(self._interpreter.get_tensor(last.index).reshape(batch, -1))
        outputs = np.concatenate(results)[: len(images)].astype(np.float64)
        maps = self._read.last_layout.to_maps(outputs) * self._read.scale - self._read.scale * last.zero_point
        return self.output_layout.to_tensors(self.softmax.apply(maps) if self.softmax else maps).astype(
            np.float32
        )

    @cached_property
    def _interpreter(self) -> Interpreter:
        return interpreter_for(self._file.content, reference=not self.graph.input.is_real)
