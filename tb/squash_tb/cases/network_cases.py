"""Cases for whole networks, as the planner builds them."""

import numpy as np

from squash_model.fixed import Format
from squash_model.graph import Graph, Map, Op, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_network
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan import ENGINES, Plan, cnn3, plan
from squash_model.plan.block import StageBlock
from squash_model.plan.planner import fewest_clocks
from squash_tb.frames import Datapath

from .case import StreamCase, hard_frames, seeded
from .layer_cases import convolution, datapath_case, grid

_RATE_MARGIN = 1.05  # A design keeps to its plan within this.


def planned(name: str, network: Graph, design: Plan) -> StreamCase:
    return datapath_case(name, Datapath.of_plan(design), network, _RATE_MARGIN * design.clocks_per_frame)


def small_cnn3_network() -> Graph:
    """The paper's datapath on a 12x12 image, with sparse weights and two channels in each layer."""
    rng, source = seeded("cnn3"), Map(12, 12, 1, Format(4, signed=False))
    stages: list[Op] = []
    for inputs in (1, 2, 2):
        weights = rng.integers(-4, 5, (2, 5, 5, inputs)) * (rng.random((2, 5, 5, inputs)) < 0.25)
        weights[:, 2, 2] = 3
        stages += [Conv("conv", weights, cnn3.CONV_WINDOW, np.zeros(inputs, np.int64))]
        stages += [Pool("pool", "max", cnn3.POOL_WINDOW)]
        sums = evaluate(Graph.chain(source, tuple(stages)), hard_frames(source.format, source.shape, rng, 64))
        multiplier = np.array([3, -3])
        shift = int(np.log2(sums.std((0, 1, 2)).max() / 2))
        offset = -np.rint(multiplier * sums.mean((0, 1, 2))).astype(np.int64)
        stages += [
            Requantise("scale", multiplier, offset, shift, -32, 31),
            Activation("tanh", "shift_tanh", 3, 3),
        ]
    return Graph.chain(source, tuple(stages))


def small_cnn3() -> StreamCase:
    network = small_cnn3_network()
    return datapath_case("cnn3", Datapath.of_cnn3(network), network, _RATE_MARGIN * network.input.pixels)


def mixed_network() -> StreamCase:
    """A folded layer, a pool and a dense layer, as `squash compile` would join them."""
    source = grid(5, 5, 1, 8)
    first = convolution("first", source, 2, Window((2, 2)))
    scale = Requantise("scale", np.array([5, -3]), np.array([90, 400]), 10, -8, 7)
    stages: list[Op] = [first, scale, Pool("pool", "max", Window((2, 2), (2, 2)))]
    dense = convolution("dense", Graph.chain(source, tuple(stages)).maps[-1], 3, Window((2, 2)))
    network = Graph.chain(source, (*stages, dense))
    return planned("network", network, plan(network, 150, engines=("folded",)))


def directed() -> list[StreamCase]:
    return [small_cnn3(), mixed_network()]


def planned_at_random(network: Graph, rng: np.random.Generator, name: str | None = None) -> StreamCase:
    engines = [ENGINES, ("parallel",), ("serial",), ("folded",)][rng.integers(4)]
    clocks = int(fewest_clocks(network, engines) * rng.choice([1, 1.5, 4, 20]))
    design = plan(network, clocks, engines=engines)
    roles = "+".join(block.role for block in design.blocks if isinstance(block, StageBlock))
    return planned(name or roles.replace(" ", "-"), network, design)


def drawn(rng: np.random.Generator) -> StreamCase:
    return planned_at_random(random_network(rng), rng)
