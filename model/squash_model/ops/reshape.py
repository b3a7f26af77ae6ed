"""A stream read as a map of another shape."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..graph import Kernel, Map
from .move import Move


@dataclass(frozen=True, eq=False)
class Reshape(Move):
    """The values keep their order: by row, column, then channel."""

    rows: int
    columns: int
    channels: int

    def output(self, source: Map) -> Map:
        return Map(self.rows, self.columns, self.channels, source.format)

    def faults(self, source: Map) -> Iterator[str]:
        if min(self.output(source).shape) < 1 or self.output(source).size != source.size:
            yield "it changes the number of values"

    def kernel(self, source: Map) -> Kernel:
        return lambda values: values.reshape(len(values), self.rows, self.columns, self.channels)
