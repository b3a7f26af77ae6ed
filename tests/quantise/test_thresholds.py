"""The search for short multipliers, against the calculations that they replace."""

import numpy as np
import pytest

from squash_model.fixed import Format
from squash_model.graph import Map
from squash_model.thresholds import Codes, shortest_requantise, shortest_sum

SUMS = np.arange(-20_000, 20_001)[:, None]


def away(x):
    return np.trunc(x + np.sign(x) / 2).astype(np.int64)


def applied(op, sums):
    return op.kernel(Map(1, 1, sums.shape[-1], Format(40, True)))(sums[:, None, None])[:, 0, 0]


def fitted(slopes, biases, codes):
    def function(x):
        return away((x + biases) * slopes) + codes.zero_point

    op = shortest_requantise("scale", function, slopes, SUMS[[0, -1]].repeat(len(slopes), 1), codes)
    assert (applied(op, SUMS.repeat(len(slopes), 1)) == function(SUMS).clip(*codes[:2])).all()
    return op


@pytest.mark.parametrize("seed", range(4))
def test_every_sum_keeps_its_code_with_a_short_multiplier(seed):
    rng = np.random.default_rng(seed)
    op = fitted(rng.uniform(0.004, 0.02, 8), rng.integers(-5000, 5000, 8), Codes(-128, 127, 5))
    assert op.multiplier.max() < 1 << 24


def test_ties_on_both_sides_of_zero_take_a_nudge_and_a_relu_does_not():
    slopes, biases = np.array([1 / 64, 3 / 128]), np.array([7, -100])
    assert fitted(slopes, biases, Codes(-128, 127, 5)).multiplier.tolist() == [2, 3]
    assert fitted(slopes, biases, Codes(-128, 127, 5)).nudge.any()
    assert fitted(slopes, biases, Codes(5, 127, 5)).nudge is None


def test_dead_and_steep_channels():
    op = fitted(np.array([1e-9, 1e-9, 0.01, 3.5]), np.array([2**31, 5 * 10**8, 0, 0]), Codes(-128, 127, 0))
    assert op.multiplier[0] == 0


def test_a_bent_function_has_no_multiplier():
    slopes, sums = np.array([1.0]), np.array([[0], [15]])
    assert shortest_requantise("square", np.square, slopes, sums, Codes(0, 255, 0)) is None


@pytest.mark.parametrize("slopes", [(0.5, 0.5), (0.7731, 2.0455), (0.3519, -0.8907)])
def test_a_weighted_sum_keeps_every_pair_of_codes(slopes):
    a, b = np.arange(-128, 128), np.arange(256)
    table = (away(a[:, None] * slopes[0] + (b - 100) * slopes[1]) - 7).clip(-128, 127)
    (first, second), op = shortest_sum("add", a, b, table, slopes, Codes(-128, 127, -7))
    assert (applied(op, (a[:, None] * first + b * second).reshape(-1, 1)).ravel() == table.ravel()).all()
