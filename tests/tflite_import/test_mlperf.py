"""MLPerf Tiny's reference models."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from squash_model.formats import load_model
from squash_model.images import open_images
from squash_model.network.evaluate import evaluate
from squash_model.quantise import quantise
from support.tflite_models import litert

REAL_INPUTS = {
    "pretrainedResnet_quant": None,
    "kws_ref_model": "mlperf/keywords.npy",
    "vww_96_int8": None,
    "ad01_int8": "mlperf/anomaly.npy",
    "str_ww_ref_model": "mlperf/wake_word.npy",
}


@pytest.fixture(scope="module")
def cifar10(shared):
    return open_images(shared / "data/cifar10", (32, 32, 3))


def top1(quantised, images, labels):
    return (
        quantised.decode(evaluate(quantised.network, quantised.encode(images))).argmax(1) == labels
    ).mean()


@pytest.mark.parametrize("name", REAL_INPUTS)
def test_codes_equal_litert_on_real_inputs_and_on_noise(shared, cifar10, name):
    model = load_model(shared / "models" / "mlperf" / f"{name}.tflite")
    quantised = quantise(model, None, scale=1 / 255 if "vww" in name else None)
    if REAL_INPUTS[name]:
        real = open_images(
            shared / "data" / REAL_INPUTS[name], model.input_shape, layout=model.input_layout
        ).sample(16)
    else:
        zoom = model.input_shape[0] // 32
        real = cifar10.sample(16).repeat(zoom, 1).repeat(zoom, 2)
    noise = np.random.default_rng(0).integers(-128, 128, (8, *model.input_shape), np.int8)
    inputs = np.concatenate([quantised.encode(real), noise])
    last = schema.ModelT.InitFromPackedBuf(model.to_bytes()).subgraphs[0].operators[-1]
    expected = litert(model.to_bytes(), inputs, last.inputs[0] if model.softmax else None)
    assert (model.output_layout.to_tensors(evaluate(quantised.network, inputs)) == expected).all()


def test_keyword_spotting_scores_what_litert_does(shared):
    quantised = quantise(load_model(shared / "models/mlperf/kws_ref_model.tflite"), None)
    inputs, labels = (
        np.load(shared / "data/mlperf" / name) for name in ("keywords.npy", "keywords_labels.npy")
    )
    assert top1(quantised, inputs, labels) == 0.901


def test_the_float_resnet_keeps_its_score_at_eight_bits(shared, cifar10):
    model = load_model(shared / "models/mlperf/pretrainedResnet.tflite")
    quantised = quantise(model, [cifar10.take(range(1, 10_000, 40))], scale=1)
    test = cifar10.subset(range(0, 10_000, 5))
    images = test.sample(len(test))
    assert (model.run(images).argmax(1) == test.labels).mean() - top1(quantised, images, test.labels) <= 0.005
