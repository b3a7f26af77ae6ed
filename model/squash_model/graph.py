"""A network, in floats or in integers: nodes that apply operators to [rows, columns, channels] maps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .errors import SquashError
from .fixed import REAL, Format

Pads = tuple[int, int, int, int]  # top, left, bottom, right
Kernel = Callable[..., np.ndarray]  # from frames of each input to frames of the result; it changes no input


class Map(NamedTuple):
    """The size and number format of a feature map."""

    rows: int
    columns: int
    channels: int
    format: Format = REAL

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.rows, self.columns, self.channels

    @property
    def pixels(self) -> int:
        return self.rows * self.columns

    @property
    def size(self) -> int:
        return self.pixels * self.channels

    @property
    def is_real(self) -> bool:
        return self.format == REAL


@dataclass(frozen=True)
class Window:
    """A sliding window. Positions that would overhang the padded map are left out."""

    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    pads: Pads = (0, 0, 0, 0)
    dilation: tuple[int, int] = (1, 1)  # the distance between taps

    @property
    def extent(self) -> tuple[int, int]:
        """The rows and columns from the first tap to the last."""
        return (self.kernel[0] - 1) * self.dilation[0] + 1, (self.kernel[1] - 1) * self.dilation[1] + 1

    def positions(self, source: Map) -> tuple[int, int]:
        top, left, bottom, right = self.pads
        return (
            (source.rows + top + bottom - self.extent[0]) // self.stride[0] + 1,
            (source.columns + left + right - self.extent[1]) // self.stride[1] + 1,
        )

    def with_more(self, pads: Pads) -> Window:
        top, left, bottom, right = (own + more for own, more in zip(self.pads, pads, strict=True))
        return replace(self, pads=(top, left, bottom, right))

    @property
    def has_empty_positions(self) -> bool:
        """Whether a pad is so wide that the window could hold nothing else."""
        return any(pad >= size for pad, size in zip(self.pads, self.extent * 2, strict=True))

    def faults(self, source: Map) -> Iterator[str]:
        if min(*self.kernel, *self.stride, *self.dilation) < 1 or min(self.positions(source)) < 1:
            yield f"{self} has no position on a map of {source.rows}x{source.columns}"
        if min(self.pads) < 0 or self.has_empty_positions:
            yield "a pad is negative, or not smaller than the kernel"


@dataclass(frozen=True, eq=False)
class Op(ABC):
    """An operator with its constants. It computes in floats on a real map, and exactly on a map of codes.

    An operator with several inputs takes the others' maps after `source`, in every method.
    """

    name: str

    def output(self, source: Map) -> Map:
        return source

    @abstractmethod
    def kernel(self, source: Map) -> Kernel:
        """Its evaluation. Codes may come, and go, as whole numbers in any numeric type that holds them."""

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        """Bounds [2, channels] on its codes, given those of each input. By default they are kept."""
        return ranges[0]

    def faults(self, source: Map) -> Iterator[str]:
        """Why it is not a legal part of an integer network."""
        return iter(())

    def for_channels(self, channels: np.ndarray) -> Op | None:
        """If it works on each value alone: the same for a map that has these of its channels."""
        return None

    @property
    def rises(self) -> bool:
        """Whether it is a non-decreasing function of each value alone, which a max pool may go ahead of."""
        return False


@dataclass(frozen=True, eq=False)
class Node:
    op: Op
    inputs: tuple[int, ...]  # values


@dataclass(frozen=True, eq=False)
class Graph:
    """Value 0 is the input, and value n + 1 is the result of node n, which reads only earlier values.

    The last value is the output. Its codes mean code x output_scale + output_offset, in every channel.
    """

    input: Map
    nodes: tuple[Node, ...]
    output_scale: float = 1.0
    output_offset: float = 0.0

    @classmethod
    def chain(cls, source: Map, ops: Iterable[Op], scale: float = 1.0, offset: float = 0.0) -> Graph:
        """Each operator takes the result of the one before it."""
        return cls(source, tuple(Node(op, (value,)) for value, op in enumerate(ops)), scale, offset)

    @cached_property
    def ops(self) -> tuple[Op, ...]:
        return tuple(node.op for node in self.nodes)

    @cached_property
    def maps(self) -> tuple[Map, ...]:
        """The map of each value."""
        maps = [self.input]
        for node in self.nodes:
            maps.append(node.op.output(*(maps[value] for value in node.inputs)))
        return tuple(maps)

    @cached_property
    def readers(self) -> tuple[list[int], ...]:
        """For each value, the values that are made from it."""
        readers: tuple[list[int], ...] = tuple([] for _ in range(len(self.nodes) + 1))
        for result, node in enumerate(self.nodes, 1):
            for value in node.inputs:
                readers[value].append(result)
        return readers

    @cached_property
    def kernels(self) -> tuple[Kernel, ...]:
        return tuple(node.op.kernel(*self.sources(node)) for node in self.nodes)

    def sources(self, node: Node) -> list[Map]:
        return [self.maps[value] for value in node.inputs]

    def following(self, value: int) -> Iterator[Op]:
        """The operators that a value goes through, up to the next fork or join."""
        while len(self.readers[value]) == 1:
            value = self.readers[value][0]
            if len(self.nodes[value - 1].inputs) > 1:
                return
            yield self.nodes[value - 1].op

    def values(self, frames: np.ndarray) -> Iterator[np.ndarray]:
        """Every value in turn, for input frames [n, rows, columns, channels]. Each is kept while needed."""
        live = {0: frames}
        yield frames
        for result, (node, kernel) in enumerate(zip(self.nodes, self.kernels, strict=True), 1):
            live[result] = kernel(*(live[value] for value in node.inputs))
            for value in set(node.inputs):
                if self.readers[value][-1] == result:
                    del live[value]
            yield live[result]

    def check(self) -> None:
        """Raise a SquashError that names the first node that an integer network may not have."""
        maps = [self.input]
        for node in self.nodes:
            if not node.inputs or not all(0 <= value < len(maps) for value in node.inputs):
                raise SquashError(f"node {node.op.name!r} is illegal: it reads a value that is not yet made")
            sources = [maps[value] for value in node.inputs]
            for fault in node.op.faults(*sources):
                raise SquashError(f"node {node.op.name!r} is illegal: {fault}")
            maps.append(node.op.output(*sources))
