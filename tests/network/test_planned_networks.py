"""Seeded random networks, through the planner and the RTL."""

import numpy as np
import pytest

from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes, random_network
from squash_model.plan import ENGINES, plan
from squash_model.plan.planner import fewest_clocks
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS, STALL_PATTERNS
from squash_tb.launcher import Options
from squash_tb.lint import lint
from squash_tb.protocol import exchange


def planned(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, max_size=8)
    engines = [ENGINES, *((engine,) for engine in ENGINES)][seed % 4]
    return network, plan(
        network, int(fewest_clocks(network, engines) * rng.choice([1, 1, 2])), engines=engines
    )


@pytest.mark.parametrize(
    ("simulator", "seed"), [*(("icarus", n) for n in range(16)), *(("verilator", n) for n in range(16, 20))]
)
def test_bit_exact_at_the_planned_rate(simulator, seed):
    network, design = planned(seed)
    datapath, options = Datapath.of_plan(design), Options(simulator)
    codes = random_codes(np.random.default_rng(seed), network.input, 12)
    expected = evaluate(network, codes)
    result = datapath.run(codes, options)
    check_equal("back to back", expected, result.codes, options)
    assert result.clocks_per_frame == pytest.approx(design.clocks_per_frame, rel=0.05)

    stalls = list(STALL_PATTERNS.values())[1 + seed % (len(STALL_PATTERNS) - 1)]
    frames = 1 + seed % 3
    result = datapath.run(codes[:frames], options, stalls=stalls, reset_at=design.clocks_per_frame * 2 // 3)
    check_equal("under stalls", expected[:frames], result.codes, options)


@pytest.mark.parametrize("seed", range(8))
def test_a_design_is_lint_clean(seed):
    assert lint(Datapath.of_plan(planned(seed)[1]).dut) == ""


def test_the_frame_after_a_malformed_one_is_right(simulator):
    network, design = planned(16)
    datapath, options = Datapath.of_plan(design), Options(simulator)
    codes = random_codes(np.random.default_rng(0), network.input, 3)
    good = list(codes.reshape(3, network.input.pixels, -1))
    packets = [good[0][:-2], good[0], np.concatenate([good[2], good[2][:5]]), good[1]]
    answer = exchange(
        datapath.dut,
        datapath.in_bus,
        datapath.out_bus,
        packets,
        options,
        out_beats=4 * datapath.out_frame,
        stalls=RANDOM_STALLS,
    )
    check_equal("after bad frames", evaluate(network, codes[[0, 2, 1]]), np.array(answer.frames[1:]), options)
