"""What the overlay does in one sweep over a map: sums of stored codes, a scaling, and perhaps a table."""

from dataclasses import dataclass

import numpy as np

from ..graph import Map, Window
from ..ops.requantise import Requantise
from .frames import Storage

POINT = Window((1, 1))


class Unfit(Exception):
    """Why the overlay cannot run a node. Its caller adds the node's name."""


@dataclass(frozen=True, eq=False)
class Stored:
    """A map in the main memory."""

    storage: Storage
    buffer: int  # Maps that differ only in shape share one.


@dataclass(frozen=True, eq=False)
class Sums:
    """Over each window: the sum of factor x weight x code for all the sources, or the greatest code."""

    name: str
    sources: tuple[Stored, ...]  # Two have one shape and width, and a window of one cell.
    ends: np.ndarray  # the least and the greatest result [2, channels]
    window: Window = POINT
    weights: np.ndarray | None = None  # [outputs, kernel rows, kernel columns, channels]; none for all ones
    depthwise: bool = True  # Each output sees only its own channel, and any weights have one channel.
    pad: np.ndarray | None = None  # the codes that padding reads as [channels]
    factors: tuple[int, ...] = (1,)
    bias: int = 0
    maximum: bool = False

    @property
    def channels(self) -> int:
        return self.ends.shape[1]

    @property
    def positions(self) -> tuple[int, int]:
        source = self.sources[0].storage
        return self.window.positions(Map(source.rows, source.columns, source.channels))


@dataclass(frozen=True, eq=False)
class Part:
    """A rectangle of a layer's output that has one scaling. It is whole rows, or lies in one row."""

    rows: range
    columns: range
    scaling: Requantise


@dataclass(frozen=True, eq=False)
class Layer:
    sums: Sums
    parts: list[Part]
    table: np.ndarray | None  # the result for each code of the scaling, from its `low`
    result: Stored
