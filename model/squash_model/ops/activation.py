"""The activation units as an operator."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import units
from ..graph import Kernel, Map, Op

_TABLE_BITS = 16


@dataclass(frozen=True, eq=False)
class Activation(Op):
    """A unit's function of every value. Its input codes are signed, with `in_frac` fraction bits."""

    function: str  # a module's name without sq_, such as "shift_tanh", or "relu"
    in_frac: int = 0
    out_frac: int = 0
    q: int = 4  # the CRI units' level

    def for_channels(self, channels: np.ndarray) -> Op:
        return self

    @property
    def rises(self) -> bool:
        return units.describe(self.function).monotonic

    def output(self, source: Map) -> Map:
        if source.is_real:
            return source
        unit = units.describe(self.function)
        return source._replace(format=unit.output_format(source.format.width, self.in_frac, self.out_frac))

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        if self.rises:
            return self._twin(ranges[0], source)
        codes = self.output(source).format
        return np.tile([[codes.min], [codes.max]], source.channels)

    def faults(self, source: Map) -> Iterator[str]:
        if not source.format.signed:
            yield "its input is unsigned"

    def _twin(self, values: np.ndarray, source: Map) -> np.ndarray:
        formats = source.format.width, self.in_frac, self.out_frac
        return units.twin(self.function, values.astype(np.int64), *formats, self.q)

    def kernel(self, source: Map) -> Kernel:
        if source.is_real:
            return lambda values: units.algorithm(self.function, values, self.q).astype(np.float32)
        codes = source.format
        if codes.width > _TABLE_BITS:
            return lambda values: self._twin(values, source)
        table = self._twin(np.arange(codes.min, codes.max + 1), source).astype(np.int32)
        return lambda values: table.take(values.astype(np.intp) - codes.min)
