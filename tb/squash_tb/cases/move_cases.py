"""Cases for the operators that only move or pick values, each as its bare module."""

from dataclasses import replace

import numpy as np

from squash_model.graph import Map, Pads
from squash_model.network.random import random_move
from squash_model.ops.argmax import ArgMax
from squash_model.ops.crop import Crop
from squash_model.ops.depth_to_space import DepthToSpace
from squash_model.ops.resize import Resize
from squash_model.plan.block import Choices
from squash_model.plan.operators import options
from squash_model.plan.operators.argmax import ArgMaxBlock
from squash_model.plan.operators.crop import CropBlock
from squash_model.plan.operators.resize import EnlargeBlock

from .case import StreamCase
from .layer_cases import block_case, grid


def enlarge(op: Resize | DepthToSpace, source: Map, lanes: int, ram_rows: int) -> StreamCase:
    return block_case(op.name, EnlargeBlock(source, lanes, op, None, ram_rows))


def crop(name: str, source: Map, pads: Pads) -> StreamCase:
    return block_case(name, CropBlock(source, 1, Crop(name, pads), None))


def argmax(name: str, source: Map, lanes: int, last: bool = False) -> StreamCase:
    return block_case(name, ArgMaxBlock(source, lanes, ArgMax(name, last=last), None))


def directed() -> list[StreamCase]:
    return [
        enlarge(Resize("resize", (2, 3)), grid(2, 3, 4, 3), 2, ram_rows=3),
        enlarge(Resize("resize-columns", (1, 2)), grid(1, 5, 3, 2), 1, ram_rows=2),
        enlarge(DepthToSpace("depth-to-space", (3, 2)), grid(2, 2, 6, 3), 1, ram_rows=2),
        crop("crop", grid(5, 6, 3, 3), (1, 2, 2, 1)),
        argmax("argmax", grid(2, 2, 15, 4, signed=True), 5),
        argmax("argmax-last", grid(1, 3, 8, 3), 2, last=True),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    network = random_move(rng)
    blocks = options(network, network.nodes[0], Choices())
    block = blocks[rng.integers(len(blocks))]
    if isinstance(block, EnlargeBlock):
        block = replace(block, ram_rows=int(rng.integers(3, 6)))
    return block_case(block.role.replace(" ", "-"), block)
