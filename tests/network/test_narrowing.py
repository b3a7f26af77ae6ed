"""A requantiser that multiplies fewer bits gives the same code for every input."""

import numpy as np

from squash_model.fixed import Format
from squash_model.graph import Map
from squash_model.ops.requantise import Requantise
from squash_model.plan.operators.requantise import narrowing

SOURCE = Map(1, 1, 3, Format(10, True))
CODES = np.arange(-512, 512)[:, None]


def test_every_code_keeps_its_result():
    rng, narrowed = np.random.default_rng(0), 0
    for _ in range(200):
        multiplier = rng.integers(20, 90, 3) * rng.choice([1, 1, -1, 0], 3)
        op = Requantise("op", multiplier, -multiplier * rng.integers(-600, 600, 3), 8, -8, 7)
        if narrow := narrowing(op, SOURCE, 7):
            spans = ((CODES + 512 >> 3) - narrow.bases).clip(0, 15)
            operands = (spans - 8 << 3) + CODES % 8
            results = (operands * multiplier + narrow.offset >> 8).clip(-8, 7)
            assert np.array_equal(results, (CODES * multiplier + op.offset >> 8).clip(-8, 7))
            narrowed += 1
    assert 50 < narrowed < 200
