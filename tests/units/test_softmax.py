"""sq_softmax against its twin, and the twin against float maths."""

import numpy as np
import pytest
from scipy.special import softmax as true_softmax

from squash_model.errors import SquashError
from squash_model.units.softmax import Softmax
from squash_tb.cases.unit_cases import softmax_case
from squash_tb.harness import RANDOM_STALLS, stream
from squash_tb.options import Options


def hard_vectors(softmax, rng, count):
    """Random ones, and those in which one value stands above a crowd whose roundings all agree."""
    length, source = softmax.length, softmax.source
    crowd = np.zeros((count, length), np.int64)
    crowd[:, 0] = np.minimum(rng.uniform(0, np.log(length) + 12, count) / source.step, source.max)
    return np.concatenate([softmax_case(softmax).draw(rng, count), crowd])


@pytest.mark.parametrize("out_frac", range(1, 17))
def test_the_twin_is_within_a_step_at_any_length(out_frac):
    rng = np.random.default_rng(out_frac)
    for in_w, in_frac, length in [
        (16, 12, 2),
        (30, 24, 3),
        (16, 8, 10),
        (8, 0, 100),
        (24, 18, 1000),
        (20, 14, 65536),
    ]:
        softmax = Softmax(in_w, in_frac, out_frac, length)
        codes = hard_vectors(softmax, rng, max(8_000 // length, 1))
        true = true_softmax(codes * softmax.source.step, axis=-1)
        assert np.abs(softmax.twin(codes) - true * 2**out_frac).max() <= 1
        assert np.allclose(softmax.exact(codes), true)


@pytest.mark.parametrize(
    "softmax",
    [Softmax(2, 0, 1, 2), Softmax(16, 8, 8, 33), Softmax(62, 57, 16, 5), Softmax(6, 20, 12, 4)],
    ids=str,
)
def test_vectors_end_at_tlast_or_at_the_greatest_length(softmax):
    rng, case = np.random.default_rng(1), softmax_case(softmax)
    lengths = np.append(rng.integers(1, softmax.length + 1, 20), [softmax.length] * 4)
    vectors = [
        vector[:length] for vector, length in zip(case.draw(rng, 24), rng.permutation(lengths), strict=True)
    ]
    ends = np.concatenate([np.arange(len(vector)) == len(vector) - 1 for vector in vectors])
    short = np.concatenate([np.full(len(vector), len(vector) < softmax.length) for vector in vectors])
    result = stream(
        case.dut,
        case.source,
        case.sink,
        np.concatenate(vectors),
        Options("icarus"),
        last=ends & short,
        stalls=RANDOM_STALLS,
    )
    assert np.array_equal(result.codes[:, 0], np.concatenate([softmax.twin(vector) for vector in vectors]))
    assert np.array_equal(result.last, ends)


def test_bad_use_of_the_twin():
    with pytest.raises(SquashError, match="LENGTH must be 2 to 65536"):
        Softmax(length=1)
    with pytest.raises(SquashError, match="1 to 10 values"):
        Softmax().twin(np.zeros(11, int))
