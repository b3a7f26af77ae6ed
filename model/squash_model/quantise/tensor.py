"""A value of the float network, as the integer network holds it."""

from dataclasses import dataclass, replace

import numpy as np

from ..graph import Map, Op
from ..value import Value
from .encoding import Encoding
from .report import Layer


@dataclass(frozen=True, eq=False)
class Tensor:
    codes: Value
    encoding: Encoding
    layer: Layer | None = None  # the latest convolution or dense layer before it
    is_wide: bool = False  # It has more bits than a layer should take, as sums have.
    is_shared: bool = False  # Another branch reads these codes, so the operator that made them must stay.

    @property
    def map(self) -> Map:
        return self.codes.map

    @property
    def range(self) -> np.ndarray:
        """Bounds [2, channels] on the codes."""
        return self.codes.range

    @property
    def clipped_range(self) -> np.ndarray:
        return np.clip(self.range, *self.encoding.bounds)

    @property
    def needs_clipping(self) -> bool:
        """Whether the encoding holds clipping that no operator has done yet."""
        return bool((np.abs(self.clipped_range - self.range) > 1e-3).any())

    @property
    def maker(self) -> Op | None:
        """The operator that made the codes, if it may still be changed."""
        return None if self.is_shared else self.codes.op

    def encoded(self, encoding: Encoding) -> Tensor:
        return replace(self, encoding=encoding)

    def then(self, op: Op, *others: Tensor) -> Tensor:
        """After an integer operator. The encoding is kept."""
        return replace(self, codes=self.codes.then(op, *(each.codes for each in others)), is_shared=False)

    def remade_by(self, op: Op) -> Tensor:
        """With `op` in place of the maker."""
        return replace(self, codes=self.codes.inputs[0].then(op, *self.codes.inputs[1:]))
