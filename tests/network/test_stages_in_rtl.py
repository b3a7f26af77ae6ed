"""Each network module alone, on the inputs that trip such modules up."""

import numpy as np
import pytest

from squash_model.fixed import PIXEL, Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes
from squash_model.ops.conv import Conv
from squash_model.ops.pad import Pad
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan.operators.conv import ConstantConv, FoldedConv
from squash_model.plan.operators.pad import PadBlock
from squash_model.plan.operators.pool import PoolBlock
from squash_model.plan.operators.requantise import RequantiseBlock
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.harness import STALL_PATTERNS, Bus, prepare
from squash_tb.launcher import Dut, Options, SimulationError

SIGNED = Format(6, True)
WINDOWS = {
    "same": ((4, 8), Window((3, 3), pads=(1, 1, 1, 1))),
    "stride_past_kernel": ((7, 9), Window((2, 1), (3, 4))),
    "overhanging": ((5, 6), Window((3, 3), (2, 2), (0, 1, 2, 2))),
    "full_padding": ((3, 2), Window((3, 2), pads=(2, 1, 2, 1))),
    "map_smaller_than_kernel": ((2, 2), Window((5, 5), pads=(2, 2, 2, 2))),
    "whole_map": ((3, 5), Window((3, 5))),
    "one_pixel": ((1, 1), Window((1, 1))),
}


def awkward_frames(source):
    """A ramp, each extreme, and noise."""
    codes = source.format
    ramp = np.arange(np.prod(source.shape)).reshape(source.shape) % (codes.max - codes.min + 1) + codes.min
    flat = [np.full(source.shape, code) for code in (codes.min, codes.max)]
    return np.array([ramp, *flat, *random_codes(np.random.default_rng(0), source, 3)])


def check_block(block, codes=None, patterns=("none", "slow_source", "long_spells")):
    codes = awkward_frames(block.source) if codes is None else codes
    datapath, options = Datapath.of_block(block), Options("icarus")
    expected = evaluate(Graph.chain(block.source, (block.stage,)), codes)
    for name in patterns:
        result = datapath.run(codes, options, stalls=STALL_PATTERNS[name], reset_at=11)
        check_equal(f"{block.module} with {name} stalls", expected, result.codes, options)
    return expected


@pytest.mark.parametrize("name", WINDOWS)
@pytest.mark.parametrize("engine", ["serial", "folded"])
def test_convolution_geometry(name, engine):
    (rows, columns), window = WINDOWS[name]
    source = Map(rows, columns, 2, SIGNED)
    conv = Conv(
        "conv", np.random.default_rng(1).integers(-8, 8, (2, *window.kernel, 2)), window, np.array([5, -9])
    )
    if engine == "serial":
        check_block(ConstantConv(source, 2, conv, None, budget=2))
    else:
        check_block(FoldedConv(source, 1, conv, 1, 2, 4, ram_rows=min(window.kernel[0], rows)))


@pytest.mark.parametrize("dsps", [0, None])
@pytest.mark.parametrize("codes", [PIXEL, Format(16, True)])
def test_a_folded_accumulator_reaches_its_extremes(codes, dsps):
    source, limits = Map(2, 2, 3, codes), Format(codes.width, True)
    weights = np.random.default_rng(2).choice([limits.min, limits.max], (2, 2, 2, 3))
    conv = Conv("dense", weights, Window((2, 2)), np.zeros(3, np.int64))
    frames = np.concatenate([np.where(sign * weights > 0, codes.max, codes.min) for sign in (1, -1)])
    sums = check_block(FoldedConv(source, 3, conv, dsps, 1, codes.width, 4), frames, ["none"]).reshape(-1, 2)
    assert np.array_equal([sums.min(0), sums.max(0)], conv.extremes(codes))


@pytest.mark.parametrize("name", WINDOWS)
@pytest.mark.parametrize("kind", ["max", "average"])
def test_pool_geometry(name, kind):
    (rows, columns), window = WINDOWS[name]
    pool = Pool("pool", kind, window, extra_bits=rows % 2 if kind == "average" else 0)
    check_block(PoolBlock(Map(rows, columns, 4, SIGNED), 2, pool, dsps=0 if columns % 2 else None))


@pytest.mark.parametrize("seed", range(10))
def test_pools_with_large_windows(seed):
    rng = np.random.default_rng(seed)
    source = Map(*(int(size) for size in rng.integers(1, 10, 2)), 4, SIGNED)
    kernel = tuple(int(rng.integers(max(size // 2, 2), size + 3)) for size in source.shape[:2])
    pads = [
        int(rng.integers(size - 1 if size > length else 0, size))
        for size, length in zip(kernel, source.shape[:2], strict=True)
    ]
    window = Window(kernel, (1 + seed % 2, 1 + seed % 3), (*pads, *(min(size - 1, 2) for size in kernel)))
    pool = Pool("pool", ["max", "average"][seed // 5], window)
    check_block(PoolBlock(source, 2, pool, 0, sliding=tuple(rng.random(2) < 0.5)), None, ["none", "random"])


@pytest.mark.parametrize(("lanes", "dividers"), [(8, 1), (4, 2), (2, 1)])
def test_a_mean_of_the_whole_map_shares_its_dividers(lanes, dividers):
    check_block(PoolBlock(Map(2, 3, 8, SIGNED), lanes, Pool("pool", "average", Window((2, 3))), 0, dividers))


def test_a_large_full_scale_mean_does_not_overflow():
    means = check_block(
        PoolBlock(Map(13, 17, 1, PIXEL), 1, Pool("pool", "average", Window((13, 17))), 0), None, ["none"]
    )
    assert means[2].item() == 255


def test_a_total_counts_from_the_least_code():
    totals = check_block(PoolBlock(Map(3, 5, 4, SIGNED), 2, Pool("pool", "total", Window((3, 5))), 0))
    assert totals[1].max() == 0 and totals[2].min() == 15 * 63


@pytest.mark.parametrize(("low", "high", "pivot"), [(-12, 7, -3), (0, 15, 9)])
def test_a_nudge_rounds_ties_away_from_the_pivot(low, high, pivot):
    offset, nudge = np.array([4 * pivot + 1] * 4), np.array([1, 0, 0, 1])
    stage = Requantise("scale", np.ones(4, int), offset, 2, low, high, nudge=nudge, pivot=pivot)
    x = np.arange(-32, 32)
    codes = np.repeat(x, 4).reshape(1, 8, 8, 4)
    expected = check_block(RequantiseBlock(Map(8, 8, 4, SIGNED), 2, stage, 0), codes, ["random"])
    assert (expected[..., 3].ravel() == (np.trunc(x / 4 + np.sign(x) / 2) + pivot).clip(low, high)).all()


def test_pad():
    check_block(PadBlock(Map(2, 3, 4, SIGNED), 2, Pad("pad", (1, 2, 3, 0), np.array([1, -2, 31, -32])), None))


@pytest.mark.parametrize("dsps", [0, None])
@pytest.mark.parametrize(
    ("shift", "low", "high"),
    [(1, -8, 7), (4, -7, 7), (0, 0, 15), (3, 3, 100), (0, -(2**20), 2**20), (30, -2, 1)],
)
def test_requantise_rounds_and_saturates_on_every_code(shift, low, high, dsps):
    ties = shift > 0 and dsps == 0
    stage = Requantise("scale", np.array([1, -1, 37, -64]), np.array([1, 0, -200, 9]), shift, low, high, ties)
    codes = np.repeat(np.arange(-32, 32), 4).reshape(1, 8, 8, 4)
    expected = check_block(RequantiseBlock(Map(8, 8, 4, SIGNED), 2, stage, dsps), codes, ["random"])
    assert expected[0, 0, 0, 3] == min(max((-32 * -64 + 9) >> shift, low), high)


@pytest.mark.parametrize(
    ("module", "parameter", "value"),
    [
        ("sq_fifo", "DEPTH", 0),
        ("sq_gearbox", "OUT_W", 7),
        ("sq_window", "PAD_TOP", 3),
        ("sq_pool", "LANES", 3),
        ("sq_requantise", "SHIFT", -1),
        ("sq_conv_folded", "RAM_ROWS", 2),
        ("sq_cnn3", "ROWS", 4),
        ("sq_cnn3", "FUNCTION", "softmax"),
    ],
)
def test_an_illegal_parameter_is_named(simulator, module, parameter, value):
    with pytest.raises(SimulationError, match=f"illegal parameter: .*{parameter.removesuffix('_TOP')}"):
        prepare(Dut(module, {parameter: value}), Bus(PIXEL), Bus(PIXEL), Options(simulator))
