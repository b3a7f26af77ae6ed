"""Scaling, in a float network."""

from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Affine(Op):
    """x * scale + shift: a bias, a batch normalisation, or arithmetic with a constant."""

    scale: np.ndarray  # [channels], or [rows, columns, channels] until a dense layer absorbs it
    shift: np.ndarray

    @property
    def is_per_cell(self) -> bool:
        return max(self.scale.ndim, self.shift.ndim) > 1

    def for_channels(self, channels: np.ndarray) -> Op | None:
        return None if self.is_per_cell else Affine(self.name, self.scale[channels], self.shift[channels])

    @property
    def rises(self) -> bool:
        return not self.is_per_cell and bool((self.scale >= 0).all())

    def kernel(self, source: Map) -> Kernel:
        # A whole row of constants gives numpy a long inner loop.
        row = np.zeros((source.columns, source.channels))
        scale, shift = (self.scale + row).astype(np.float32), (self.shift + row).astype(np.float32)

        def affine(values: np.ndarray) -> np.ndarray:
            result = values * scale
            result += shift
            return result

        return affine
