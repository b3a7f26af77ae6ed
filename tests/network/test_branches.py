"""Forks and joins: exact results, the planned rate and latency, and no deadlock."""

import numpy as np
import pytest

from squash_model.fixed import Format
from squash_model.graph import Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes, random_graph
from squash_model.ops.add import Add
from squash_model.ops.conv import Conv
from squash_model.ops.lookup import Lookup
from squash_model.ops.mul import Mul
from squash_model.ops.pool import Pool
from squash_model.plan import ENGINES, Plan, plan
from squash_model.plan.deadlock import safe_depths
from squash_model.plan.operators.lookup import LookupBlock
from squash_model.plan.planner import fewest_clocks
from squash_model.value import Value
from squash_tb.cases import branch_cases
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.harness import STALL_PATTERNS
from squash_tb.launcher import Options, SimulationError
from squash_tb.lint import lint

ICARUS = Options("icarus")


def check(network, design, frames, **settings):
    codes = random_codes(np.random.default_rng(0), network.input, frames)
    result = Datapath.of_plan(design).run(codes, ICARUS, **settings)
    check_equal("branches", evaluate(network, codes), result.codes, ICARUS)
    return result


def barely_safe(design, less=0):
    """With no FIFOs but those against deadlock. The deeper ones for its rate would hide a fault."""
    inputs = [tuple(stream.source for stream in design.into(sink)) for sink in range(len(design.stages))]
    safe = safe_depths(design.stages, inputs)
    streams = [
        stream._replace(depth=max(safe[sink][port] - less, 0) if sink in safe else 0)
        for sink in range(len(inputs))
        for port, stream in enumerate(design.into(sink))
    ]
    return Plan(design.stages, tuple(streams))


@pytest.mark.parametrize("seed", [0, 3, 5, 9, 10, 11, 13, 19])
def test_random_graphs_keep_their_rate_and_never_deadlock(seed):
    rng = np.random.default_rng(seed)
    network = random_graph(rng, max_size=6, max_channels=3, max_bits=4)
    engines = [ENGINES, *((engine,) for engine in ENGINES)][seed % 4]
    design = plan(network, fewest_clocks(network, engines) * (1 + seed % 2), engines=engines)
    # Frames may leave in bursts, so the rate is taken over many, after the first have filled the buffers.
    filling = 2 + design.latency // design.clocks_per_frame
    ends = check(network, design, filling + 32).frame_ends
    assert (ends[-2] - ends[-32]) / 30 <= 1.01 * design.clocks_per_frame
    check(network, barely_safe(design), 3, stalls=list(STALL_PATTERNS.values())[1 + seed % 5])

    latency = check(network, design, 1).frame_ends[0]
    assert latency == pytest.approx(design.latency, rel=0.1)


def residual():
    start = Value(Map(6, 16, 1, Format(2, False)))
    window = Window((5, 1), pads=(2, 0, 2, 0))
    return start.then(
        Add("add"), start.then(Conv("conv", np.ones((1, 5, 1, 1), int), window, np.zeros(1, int)))
    )


def excite():
    start = Value(Map(6, 8, 1, Format(2, False)))
    return start.then(Mul("excite"), start.then(Pool("squeeze", "average", Window((6, 8)))))


@pytest.mark.parametrize(("result", "pixels"), [(residual, 2 * 16 + 1), (excite, 6 * 8)])
def test_the_skip_holds_what_the_other_branch_waits_for_and_less_would_deadlock(result, pixels):
    network = result().graph()
    design = plan(network, network.input.pixels)
    assert max(stream.depth for stream in barely_safe(design).streams) == pixels
    check(network, barely_safe(design), 3, stalls=STALL_PATTERNS["long_spells"])
    with pytest.raises(SimulationError, match="moved"):
        check(network, barely_safe(design, less=3), 3)


@pytest.mark.parametrize("case", branch_cases.directed(), ids=lambda case: case.name)
def test_each_kind_of_join(case):
    case.play("random", ICARUS)
    assert lint(case.dut) == ""


@pytest.mark.parametrize(("shape", "lanes"), [((512,), 2), ((6, 512), 2), ((6, 512), 6)])
def test_a_large_table_on_every_code(shape, lanes):
    source = Map(1, 512, 6, Format(9, True))
    op = Lookup("table", np.random.default_rng(0).integers(-(2**31), 2**31, shape))
    codes = np.broadcast_to(np.arange(-256, 256)[:, None], (1, *source.shape))
    result = Datapath.of_block(LookupBlock(source, lanes, op, None)).run(codes, ICARUS)
    check_equal("table", np.broadcast_to(op.table, (6, 512)).T[None, None], result.codes, ICARUS)
