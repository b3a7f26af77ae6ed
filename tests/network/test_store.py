"""A stored network comes back the same, and a damaged one is refused."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.fixed import PIXEL
from squash_model.graph import Graph, Map
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes, random_network
from squash_model.network.store import load, save
from squash_model.ops.requantise import Requantise


@pytest.mark.parametrize("seed", range(12))
def test_round_trip_keeps_results_and_bytes(seed, tmp_path):
    rng = np.random.default_rng(seed)
    network = random_network(rng, max_bits=16, input_format=None)
    save(network, tmp_path / "first")
    loaded = load(tmp_path / "first")
    save(loaded, tmp_path / "second")
    codes = random_codes(rng, network.input, 4)
    assert (evaluate(loaded, codes) == evaluate(network, codes)).all()
    assert (loaded.maps, loaded.output_scale, loaded.output_offset) == (
        network.maps,
        network.output_scale,
        network.output_offset,
    )
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_no_constant_loses_its_last_bit(tmp_path):
    stage = Requantise("r", np.array([2**53 + 1, 128]), np.array([-(2**60) - 1, -129]), 3, -1, 1)
    save(Graph.chain(Map(1, 1, 2, PIXEL), (stage,), scale=0.1 + 0.2), tmp_path / "n")
    loaded = load(tmp_path / "n")
    assert loaded.ops[0].multiplier.tolist() == [2**53 + 1, 128]
    assert loaded.ops[0].offset.tolist() == [-(2**60) - 1, -129]
    assert loaded.output_scale == 0.1 + 0.2


def test_damage_is_refused_or_harmless(tmp_path):
    rng = np.random.default_rng(0)
    network, file = random_network(rng, layers=1), tmp_path / "n"
    codes = random_codes(rng, network.input, 2)
    save(network, file)
    whole = file.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 1):
        file.write_bytes(whole[:length])
        with pytest.raises(SquashError, match="damaged"):
            load(file)
    for place in range(0, len(whole), 7):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x11]) + whole[place + 1 :])
        try:
            loaded = load(file)
        except SquashError:
            continue
        assert (evaluate(loaded, codes) == evaluate(network, codes)).all()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SquashError, match=r"absent.*No such file"):
        load(tmp_path / "absent")
