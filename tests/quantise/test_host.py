"""The host's side: input scaling, the calibration sample, and the record in a design's manifest."""

import json
import tracemalloc

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.network.store import save
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.quantise import Quantised, calibration_size, quantise
from squash_model.quantise.calibration import draw
from support.onnx_models import Net, pixels, random_model, run


@pytest.fixture(scope="module")
def model():
    return Net("N", 3, 5, 6).add("Conv", np.ones((1, 3, 3, 3)), pads=[1] * 4).load()


@pytest.fixture
def images(model):
    return pixels(np.random.default_rng(0), model, 200)


def test_pixels_mean_scale_then_mean_then_std(model, images):
    mean, std = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    result = quantise(model, [images], scale=1 / 255, mean=mean, std=std)
    floats = (images / 255 - mean) / std
    np.testing.assert_allclose(result.to_floats(images), floats, atol=1e-6)
    assert (result.encode(images) == images).all()
    assert (result.encode(floats) == images).all()
    assert result.encode(np.full((1, 5, 6, 3), 99.0)).min() == 255
    assert result.to_json()["input"]["pixels"] == {"scale": [1 / 255] * 3, "mean": mean, "std": std}


@pytest.mark.parametrize(("bits", "pixels_off"), [(8, 0.5), (12, 1 / 32), (16, 1 / 256)])
@pytest.mark.parametrize("mean", [[33.3285] * 3, [125.3, 122.95, 113.87], [-20.25, 0, 300.5]])
def test_padding_reads_as_a_mean_that_is_not_whole(model, images, mean, bits, pixels_off):
    result = quantise(model, [images], bits=bits, mean=mean)
    error = np.abs(run(result, images) - model.run(result.to_floats(images)))
    # A corner's window holds 15 padded values. Means outside 0..255 also give the weights unequal steps.
    assert error.max() <= 15 * pixels_off + (27 * 255 / 2**bits if min(mean) < 0 else 0)
    if bits == 8 and min(mean) > 0:
        assert isinstance(result.network.ops[0], Conv)


def test_a_design_calibrated_on_floats_takes_their_range_and_refuses_pixels(model, images):
    floats = (images / [255, 25, 2.5] - 0.5).astype(np.float32)
    result = quantise(model, [floats], bits=16)
    assert (result.encode(floats) == images).all()
    np.testing.assert_allclose(run(result, floats), model.run(floats), atol=0.05)
    for method in (result.encode, result.to_floats):
        with pytest.raises(SquashError, match="refuses integer pixels"):
            method(images)


def test_pixels_in_a_float_array_stay_exact(model, images):
    floats = images.clip(3, 240).astype(np.float32)
    assert (run(quantise(model, [floats]), floats) == model.run(floats)).all()


@pytest.mark.parametrize("value", [0.0, -2.5, 7.0])
def test_constant_calibration_images(model, value):
    floats = np.full((2, 5, 6, 3), value, np.float32)
    np.testing.assert_allclose(run(quantise(model, [floats]), floats), model.run(floats), atol=0.02)


@pytest.mark.parametrize(
    ("batches", "cause"),
    [
        (None, "needs calibration images"),
        ([], "no calibration images"),
        ([np.zeros((0, 5, 6, 3))], "no calibration images"),
        ([np.zeros((1, 6, 5, 3))], r"shape \(5, 6, 3\), not \(6, 5, 3\)"),
        ([np.full((1, 5, 6, 3), np.nan)], "NaN"),
        ([np.full((1, 5, 6, 3), 200)], "--scale 1/255 for 0 to 1.*--scale 1 for raw values"),
        ([np.zeros((1, 5, 6, 3), bool)], "not bool"),
        ([np.zeros((1, 5, 6, 3)), np.zeros((1, 5, 6, 3), int)], "mix"),
    ],
)
def test_bad_calibration(model, batches, cause):
    with pytest.raises(SquashError, match=cause):
        quantise(model, batches)


@pytest.mark.parametrize(
    "classes", [np.arange(60000) // 6000, np.arange(60000) % 10], ids=["sorted", "cyclic"]
)
def test_the_sample_is_fair_bounded_and_blind_to_batch_size(model, classes):
    def batches(size):
        for start in range(0, len(classes), size):
            yield np.tile(classes[start : start + size, None, None, None].astype(np.uint8), (1, 5, 6, 3))

    tracemalloc.start()
    sample = draw(model, batches(500)).images
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(sample) == calibration_size(model) == 1024
    assert np.bincount(sample[:, 0, 0, 0], minlength=10).min() > 70
    assert peak < 1e6  # all the images would take 5.4 MB
    assert (draw(model, batches(7001)).images == sample).all()


@pytest.mark.parametrize("seed", range(6))
def test_quantising_is_deterministic_and_its_record_is_enough(seed, tmp_path):
    rng = np.random.default_rng(seed)
    proto, scaling = random_model(rng)
    model = load_model(proto.SerializeToString())
    images = pixels(rng, model, 40)
    first, second = (quantise(model, np.array_split(images, parts), **scaling) for parts in (1, 3))
    save(first.network, tmp_path / "first")
    save(second.network, tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    text = json.dumps(first.to_json(), allow_nan=False)
    assert text == json.dumps(second.to_json())
    assert (run(Quantised.from_json(json.loads(text), first.network), images) == run(first, images)).all()


def test_a_damaged_record_is_refused(model, images):
    result = quantise(model, [images], scale=1)
    other = quantise(Net("N", 3, 5, 6).add("GlobalMaxPool").load(), [images], scale=1)
    for record in ({}, result.to_json() | {"input": 3}, other.to_json()):
        with pytest.raises(SquashError, match="damaged"):
            Quantised.from_json(record, result.network)


def test_the_softmax_is_applied_on_the_host_and_noted():
    model = Net("N", 4).add("Mul", 50.0).add("Softmax").load()
    result, images = quantise(model, [np.zeros((1, 1, 1, 4), int)], scale=1), np.array([[[[255, 255, 0, 3]]]])
    assert run(result, images).tolist() == [[0.5, 0.5, 0, 0]]
    assert result.notes == ["The final Softmax is applied on the host."]
