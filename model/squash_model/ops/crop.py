"""Cutting a border off."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..graph import Kernel, Map, Pads
from .move import Move


@dataclass(frozen=True, eq=False)
class Crop(Move):
    pads: Pads  # the cells that are dropped on each side

    def output(self, source: Map) -> Map:
        top, left, bottom, right = self.pads
        return source._replace(rows=source.rows - top - bottom, columns=source.columns - left - right)

    def faults(self, source: Map) -> Iterator[str]:
        if min(self.pads) < 0 or min(self.output(source).shape) < 1:
            yield "a border is negative, or nothing is left"

    def kernel(self, source: Map) -> Kernel:
        top, left, bottom, right = self.pads
        return lambda values: values[:, top : source.rows - bottom, left : source.columns - right]
