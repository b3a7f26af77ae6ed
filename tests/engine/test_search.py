"""The search, without a simulator: its graphs are right, small, repeatable and as large as estimated."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from squash.bench.engines import benchmark_layers
from squash.synthesis import area
from squash_model.engine import constant_engine, dot_engine, estimate
from squash_model.engine.digits import signed_digits
from squash_model.engine.graph import Counter
from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.graph import Map, Window
from squash_model.ops.conv import Conv
from squash_tb.launcher import Dut


def dense(weights, codes):
    inputs = weights.shape[1]
    return Conv("dense", weights[:, None, None], Window((1, 1)), np.zeros(inputs, int)), Map(
        1, 1, inputs, codes
    )


def outputs_of(engine, digits):
    """Each root's value, less its constant, for digits [vectors, inputs]. No node may leave its range."""
    graph, width = engine.graph, engine.style.digit_width
    zero = np.zeros((len(digits), 1), int)
    words = np.hstack([zero, digits])
    bits = np.hstack([zero, (digits[..., None] >> np.arange(width) & 1).reshape(len(digits), -1)])
    total = 0
    for phase in range(graph.phases):
        value = {}
        for number, node in enumerate(graph.sources):
            if isinstance(node, Counter):
                value[node] = sum(
                    (bits[:, bit] ^ inverted for bit, inverted in node.picks[phase]), zero[:, 0]
                )
            else:
                value[node] = words[:, number]
        for node in graph.adders:
            assert all(t.node.level == node.level - 1 or t.node is graph.sources[0] for t in node.operands)
            value[node] = sum(
                ((1 << part.width) - (graph.slots == 4) - value[part] if negative else value[part]) << shift
                for part, shift, negative in node.operands
            )
        assert all(node.low <= held.min() and held.max() <= node.high for node, held in value.items())
        total += np.array([value[root.node] << root.shift for root in graph.roots]).T
    return total - [root.node.rest << root.shift for root in graph.roots]


def test_signed_digits_are_exact_and_few():
    weights = np.arange(-32768, 32768)
    digits = signed_digits(weights).astype(int)
    assert np.array_equal(2 ** np.arange(len(digits)) @ digits, weights)
    assert np.count_nonzero(digits, axis=0).max() == 8  # the most that 16 bits need in canonical form
    assert signed_digits(np.array([3, 7, -6])).T.tolist() == [[1, 1, 0, 0], [-1, 0, 0, 1], [0, -1, -1, 0]]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    outputs=st.integers(1, 8),
    inputs=st.integers(1, 120),
    weight_bits=st.integers(2, 10),
    width=st.integers(1, 8),
    beats=st.integers(1, 20),
    seed=st.integers(0, 1000),
    target=st.sampled_from(["xc7", None]),
)
def test_graphs_give_the_weighted_sums(outputs, inputs, weight_bits, width, beats, seed, target):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-(1 << weight_bits - 1), 1 << weight_bits - 1, (outputs, inputs))
    weights *= rng.random(weights.shape) < rng.random() * 2
    engine = dot_engine(weights, Format(width, False), beats, target=target)
    top = (1 << engine.style.digit_width) - 1
    digits = np.vstack([rng.integers(0, top + 1, (6, inputs)), top * (weights > 0), top * (weights < 0)])
    assert engine.beats <= beats
    assert np.array_equal(outputs_of(engine, digits), digits @ weights.T)


def test_a_layer_larger_than_one_block_of_the_search():
    rng = np.random.default_rng(0)
    weights = rng.integers(-7, 8, (90, 1100)) * (rng.random((90, 1100)) < 0.1)
    digits = rng.integers(0, 2, (4, 1100))
    assert np.array_equal(outputs_of(dot_engine(weights, Format(1, False), 1), digits), digits @ weights.T)


@pytest.mark.parametrize("layer", benchmark_layers(), ids=lambda layer: layer.name)
def test_benchmark_layers_share_their_sums_and_repeat(layer):
    engine = dot_engine(layer.weights, layer.codes, layer.clocks)
    graph, terms = engine.graph, np.count_nonzero(signed_digits(layer.weights))
    if engine.style.counted:
        assert sum(len(picks) for node in graph.sources[1:] for picks in node.picks) < 0.7 * terms
    else:
        assert sum(len(node.operands) - 1 for node in graph.adders) < 0.55 * terms
    assert engine.beats == layer.clocks
    assert dot_engine(layer.weights, layer.codes, layer.clocks).parameters == engine.parameters


@pytest.mark.parametrize(
    ("inputs", "width", "beats", "family"), [(20, 8, 1, "ecp5"), (60, 4, 4, "xc7"), (120, 4, 16, "ice40")]
)
def test_the_estimate_is_within_a_fifth_of_synthesis(inputs, width, beats, family):
    weights = np.random.default_rng(1).normal(0, 2.2, (5, inputs)).round().clip(-7, 7).astype(int)
    codes = Format(width, True)
    measured = area(Dut("sq_dot", dot_engine(weights, codes, beats, target=family).parameters), family)
    guess = estimate(*dense(weights, codes), beats, family, target=family)
    assert guess.luts == pytest.approx(measured.luts, rel=0.2)
    assert guess.flip_flops == pytest.approx(measured.flip_flops, rel=0.2)


@pytest.mark.parametrize(
    ("weights", "beats", "family", "message"),
    [
        (np.ones((1, 3)), 1, "portable", "must be integers"),
        (np.ones((1, 3), int), 0, "portable", "at least one clock"),
        (np.ones((1, 3), int), 1, "ice40", "portable or xc7"),
        (np.ones((1, 8192), int), 1, "portable", "at most 8,191 inputs"),
        (np.full((1, 3), 1 << 55), 1, "portable", "bits in a sum"),
        (np.full((100, 4000), 5), 1, "portable", "non-zero binary digits"),
    ],
)
def test_refuses_what_it_cannot_build(weights, beats, family, message):
    with pytest.raises(SquashError, match=f"layer 'dense'.*{message}"):
        constant_engine(*dense(weights, Format(8, False)), beats, family)
