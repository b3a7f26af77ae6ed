"""A pixel shuffle. With a block of one row, the values are already in order."""

from collections.abc import Iterator

from ...graph import Map
from ...ops.depth_to_space import DepthToSpace
from ..block import Choices, StageBlock, divisors
from .reshape import ReshapeBlock
from .resize import EnlargeBlock


def options(op: DepthToSpace, choices: Choices, source: Map) -> Iterator[StageBlock]:
    block = EnlargeBlock if op.block[0] > 1 else ReshapeBlock
    return (block(source, lanes, op, None) for lanes in divisors(op.output(source).channels))
