"""The networks and photographs that ship with squash, through the bit-exact model."""

import numpy as np
import pytest

from squash_model.images import open_images
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.paths import EXAMPLES
from squash_model.quantise import quantise


def load(name):
    model = load_model(EXAMPLES / f"{name}.onnx")
    return model, quantise(model, None)


def scores(quantised, pixels):
    return quantised.decode(evaluate(quantised.network, quantised.encode(pixels)))


@pytest.mark.parametrize(
    ("name", "data", "target"),
    [
        ("cifar10", "cifar10", 8100),
        ("lenet5", "mnist", 9920),
        ("cifar10_lean", "cifar10", 8190),
        ("mnist_lean", "mnist", 9850),
    ],
)
def test_top1_on_the_test_images(shared, name, data, target):
    model, quantised = load(name)
    images = open_images(shared / "data" / data, model.input_shape, classes=model.classes)
    predicted = np.concatenate([scores(quantised, batch).argmax(1) for batch in images.batches(250)])
    assert len(images) == 10_000 and (predicted == images.labels).sum() >= target
    sample = images.sample(200)
    assert np.array_equal(scores(quantised, sample), model.run(quantised.to_floats(sample)))


@pytest.mark.parametrize("name", ["cifar10", "lenet5"])
def test_weights_and_activations_have_four_bits(name):
    stages = load(name)[1].network.ops
    assert max(np.abs(stage.weights).max() for stage in stages if isinstance(stage, Conv)) == 7
    units = {(stage.function, stage.out_frac) for stage in stages if isinstance(stage, Activation)}
    assert units == {("shift_tanh", 3)}


def test_cifar10_has_the_papers_kernels_and_stays_sparse():
    layers = [stage.weights for stage in load("cifar10")[1].network.ops if isinstance(stage, Conv)][:3]
    assert [weights.size // 25 for weights in layers] == [96, 1024, 2048]
    assert all(np.abs(weights).mean() <= 1.35 for weights in layers)


def test_the_cat_is_a_cat():
    model, quantised = load("cifar10")
    photos = open_images(EXAMPLES / "photos", model.input_shape)
    pixels = photos.sample(len(photos))
    result = scores(quantised, pixels)
    assert np.array_equal(result, model.run(quantised.to_floats(pixels)))
    assert model.classes[result[photos.names.index("cat.jpg")].argmax()] == "cat"
