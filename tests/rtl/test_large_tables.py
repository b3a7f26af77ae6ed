"""Tables and schedules that are too large for one parameter."""

from dataclasses import replace

import numpy as np
import pytest

from squash.synthesis import area
from squash_model import rom
from squash_model.engine import schedule
from squash_model.fixed import PIXEL, Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan import plan
from squash_model.rtl import Bits
from squash_tb.engines import DotProduct
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS
from squash_tb.launcher import Dut, Options, SimulationError

ICARUS = Options("icarus")


def check_network(network, planned, options):
    codes = random_codes(np.random.default_rng(0), network.input, 2)
    datapath = Datapath.of_plan(planned)
    assert np.array_equal(datapath.run(codes, options, stalls=RANDOM_STALLS).codes, evaluate(network, codes))
    return datapath.dut


def test_generated_tables_give_the_models_codes(simulator):
    rng = np.random.default_rng(0)
    dense = Conv("dense", rng.integers(-8, 8, (300, 1, 1, 5)), Window((1, 1)), np.zeros(5, np.int64))
    scale = Requantise("scale", rng.integers(-30, 30, 300), rng.integers(-999, 999, 300), 9, -128, 127)
    network = Graph.chain(Map(1, 1, 5, PIXEL), [dense, scale])
    dut = check_network(network, plan(network, 1600, engines=("folded",)), Options(simulator))
    assert rom.shape(1500, 4) == (512, 3)
    assert sum(name.startswith("sq_rom_") for name in dut.files) == 3


def test_a_mean_with_several_tables_of_reciprocals():
    network = Graph.chain(
        Map(17, 17, 1, PIXEL), [Pool("mean", "average", Window((17, 17), (2, 2), (4,) * 4))]
    )
    check_network(network, plan(network), ICARUS)


@pytest.mark.parametrize(
    ("depth", "style", "family", "blocks"),
    [(1200, "auto", "ice40", 5), (300, "block", "xc7", 0.5), (40, "block", "ice40", 1)],
)
def test_a_table_takes_the_fewest_block_rams(depth, style, family, blocks):
    words = np.random.default_rng(0).integers(0, 256, (depth, 2))
    table = rom.parameter("TABLE", words, 8, style, block_words=256)
    contents = {"ROM": table["TABLE_ROM"]} if depth > rom.INLINE_WORDS else {"CONTENTS": table["TABLE"]}
    found = area(
        Dut("sq_rom", {"WIDTH": 16, "DEPTH": depth, "STYLE": style, **contents}), family, block_ram=True
    )
    assert found.block_rams == blocks and found.luts < 80


@pytest.mark.parametrize(("codes", "beats"), [(Format(6, True), 1), (Format(2, False), 6)])
def test_a_schedule_in_pages(codes, beats, monkeypatch):
    monkeypatch.setattr(schedule, "MAX_VECTOR_BITS", 9000 if beats > 1 else 3600)
    dot = DotProduct.engine(np.random.default_rng(0).integers(-99, 99, (5, 40)), codes, beats)
    assert dot.dut.parameters["PAGES"] > 2
    dot.check(dot.vectors(4, 0), ICARUS, RANDOM_STALLS)
    for change, message in (({"PAGES": 1}, "number_of_PAGES"), ({"PAGE_2": Bits(0, 1)}, "missing_or_cut")):
        with pytest.raises(SimulationError, match=message):
            replace(dot, dut=Dut("sq_dot", dot.dut.parameters | change)).check(dot.vectors(1, 0), ICARUS)
