"""sq_neuron against its twin at every step, and against the same neuron in float."""

import numpy as np
import pytest

from squash.bench.neuron import learn_digits
from squash_model.fixed import Format
from squash_model.units.neuron import Neuron, train_in_float
from squash_tb.checker import check_equal
from squash_tb.harness import STALL_PATTERNS
from squash_tb.neuron import Script
from squash_tb.options import Options

NEURONS = [
    Neuron(inputs=5),
    Neuron(inputs=1, in_w=2, in_frac=0, weight_w=6, weight_frac=4, out_frac=3, rate_shift=0),
    Neuron(
        inputs=3, in_w=8, in_frac=2, weight_w=12, weight_frac=10, out_frac=9, rate_shift=0, units="cri", q=2
    ),
    Neuron(
        inputs=7, in_w=16, in_frac=15, weight_w=32, weight_frac=30, out_frac=16, rate_shift=16, units="cri"
    ),
]


def random_script(neuron, seed):
    """Every command in any order, with weights that are small, or at their limits."""
    rng, script, x = np.random.default_rng(seed), Script(neuron), Format(neuron.in_w, True)
    script.load(np.zeros(neuron.inputs + 1, np.int64))
    for choice in rng.integers(0, 8, 150):
        sample = rng.integers(x.min, x.max, neuron.inputs, endpoint=True)
        weights = rng.choice([neuron.weight.min, neuron.weight.max, 0, 0], neuron.inputs + 1)
        if choice == 0:
            script.load(weights >> rng.choice([0, 0, 4]))
        elif choice == 1:
            script.infer(sample)
        elif choice < 5:
            script.read()
        else:
            script.learn(sample, int(rng.choice([0, 3, 1 << neuron.out_frac])))
    script.read()
    return script


def check(script, options, pattern, reset_at=0):
    result = script.play(options, STALL_PATTERNS[pattern], reset_at)
    check_equal("sq_neuron", script.expected, result.codes, options)
    assert list(np.flatnonzero(result.last) + 1) == list(
        np.cumsum([len(answer) for answer in script.answers])
    )


@pytest.mark.parametrize(
    ("neuron", "pattern"), list(zip(NEURONS, ["none", "random", "slow_source", "slow_sink"], strict=True))
)
def test_every_command_equals_the_twin(neuron, pattern):
    check(random_script(neuron, 1), Options("icarus"), pattern)


def test_a_reset_in_any_state():
    script = random_script(NEURONS[0], 2)
    for reset_at in (3, 21, 40, 57, 200):
        check(script, Options(), "random", reset_at)


def test_weights_start_at_zero_and_saturate(simulator):
    neuron = NEURONS[0]
    script, top = Script(neuron), neuron.weight.max
    script.read()
    script.load(np.array([top, -top - 1, 0, 0, 0, 0]))
    script.learn(np.array([127, 127, 0, 0, 0]), 1 << neuron.out_frac)
    script.read()
    assert script.weights[0] == top
    script.load(np.array([top, -top - 1, 0, 0, 0, 0]))
    script.learn(np.array([127, 127, 0, 0, 0]), 0)
    script.read()
    assert script.weights[1] == -top - 1
    check(script, Options(simulator), "random")


def test_twin_follows_the_delta_rule():
    neuron, rng = Neuron(inputs=6), np.random.default_rng(3)
    x = rng.integers(-128, 128, (200, 6))
    labels = (x[:, 0] > x[:, 1]).astype(int)
    script = Script(neuron)
    for sample, label in zip(x, labels, strict=True):
        script.learn(sample, int(label) << neuron.out_frac)
    expected = train_in_float(x / 128, labels, 1 / 8)
    assert np.abs(expected).max() > 0.5
    assert script.weights / 2**neuron.weight_frac == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("units", ["precise", "cri"])
def test_learns_mnist_3_against_5(shared, units):
    lesson = learn_digits(shared / "data" / "mnist", units, samples=2000)
    assert lesson.failure is None
    assert lesson.accuracy > 0.9
    assert lesson.accuracy == pytest.approx(lesson.float_accuracy, abs=0.01)
