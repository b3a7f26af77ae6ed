"""Signed integers at a model's ends, as tf2onnx writes them, are read as the floats that they stand for."""

from dataclasses import dataclass, replace

import numpy as np

from ..ops.affine import Affine
from ..ops.round import Round
from ..reading.layers import scaled
from ..reading.tensor import Tensor
from ..value import Value
from .operators import REARRANGING
from .survey import OnnxNode, Survey


@dataclass(frozen=True)
class Grid:
    """A code means (code - zero_point) * step."""

    dtype: np.dtype
    step: float = 1.0
    zero_point: int = 0

    def quantised(self, source: Value) -> Value:
        ones, codes = np.ones(source.map.channels), np.iinfo(self.dtype)
        value = source.then(Affine("input", ones / self.step, ones * self.zero_point))
        return value.then(
            Round("input", codes.min, codes.max, "half_odd" if self.zero_point % 2 else "half_even")
        )

    def dequantised(self, x: Tensor) -> Tensor:
        if x.softmax:
            return replace(x, softmax=replace(x.softmax, codes=None))
        return scaled("output", x, self.step, -self.zero_point * self.step)

    def codes(self, floats: np.ndarray) -> np.ndarray:
        codes = np.iinfo(self.dtype)
        return (np.rint(floats / np.float32(self.step)) + self.zero_point).clip(codes.min, codes.max)

    def floats(self, codes: np.ndarray) -> np.ndarray:
        return (codes.astype(np.float32) - self.zero_point) * self.step


def end_grids(survey: Survey) -> tuple[Grid | None, Grid | None]:
    """Those of the input, if it is signed integers, and of such a model's output, if that is codes too."""
    dtype = survey.dtype(survey.input)
    if dtype.kind != "i":
        return None, None
    first, last = (
        next((node for node in nodes if node.op not in REARRANGING), None)
        for nodes in (survey.nodes, survey.nodes[::-1])
    )
    return _grid(first, "DequantizeLinear", dtype) or Grid(dtype), _grid(last, "QuantizeLinear", dtype)


def _grid(node: OnnxNode | None, op: str, dtype: np.dtype) -> Grid | None:
    if not node or node.op != op or np.size(step := node.constant(1, [])) != 1 or not step.item() > 0:
        return None
    return Grid(dtype, step.item(), int(np.ravel(node.constant(2, 0))[0]))
