"""The benchmark's peers give the same sums as numpy, and the check can tell when they do not."""

from dataclasses import replace

import numpy as np
import pytest

from squash.bench.engine_peers import folded, plain
from squash.bench.engine_peers.alkaid_core import alkaid
from squash.bench.engines import compare, comparisons, shown
from squash.bench.kernel_logic import input_formats
from squash_model.fixed import Format
from squash_tb.launcher import Options, SimulationError

WEIGHTS = np.random.default_rng(0).integers(-8, 8, (3, 20))
CODES = Format(4, False)
ICARUS = Options("icarus")


@pytest.mark.parametrize(
    "peer",
    [plain(WEIGHTS, CODES), plain(WEIGHTS, Format(5, True)), folded(WEIGHTS, CODES, 4)],
    ids=["plain", "signed", "folded"],
)
def test_own_peers(peer):
    peer.check(peer.vectors(5, ICARUS.seed), ICARUS)
    with pytest.raises(SimulationError, match="values differ"):
        replace(peer, weights=WEIGHTS[::-1]).check(peer.vectors(5, ICARUS.seed), ICARUS)


@pytest.mark.parametrize(
    ("serial", "stages", "fused"), [(False, 0, False), (True, 0, False), (False, 3, True)]
)
def test_alkaid(serial, stages, fused):
    pytest.importorskip("alkaid")
    peer = alkaid(WEIGHTS, CODES, serial, stages, fused)
    peer.check(peer.vectors(5, ICARUS.seed), ICARUS)


def test_a_fifth_smaller_than_alkaid_on_the_closest_layer():
    pytest.importorskip("alkaid")
    row = compare(comparisons()[0])
    assert (row["size"], row["family"]) == ("6 x 25", "xc7")
    assert row["LUTs"] <= 0.8 * row["alkaid's LUTs"]


def test_widths_follow_the_tanh_papers_equations():
    products = [75, 800, 800]
    assert [codes.width for codes in input_formats("ReLU, growing", 4, products)] == [4, 14, 27]
    assert input_formats("tanh", 4, products) == [Format(4, False), Format(4, True), Format(4, True)]


def test_an_extrapolated_count_is_marked_and_rounded():
    row = {"LUTs": 136_434, "flip-flops": 1_680}
    assert shown(row | {"extrapolated": True}) == {"LUTs": "~140,000", "flip-flops": "~1,700"}
    assert shown(row | {"extrapolated": False}) == {"LUTs": "136,434", "flip-flops": "1,680"}
