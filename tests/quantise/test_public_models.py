"""Other people's trained networks, on their whole test sets."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from squash.bench.model import PUBLIC_MODELS, float_top_1, top_1
from squash_model.onnx_import import load_model
from squash_model.quantise import quantise
from support.onnx_models import run

FLOAT_TOP_1 = {
    "mnist8": 98.91,
    "lenet5_3conv_relu": 98.13,
    "lenet_pool_then_relu": 98.13,
    "arm_cifar10_m7": 77.61,
    "mlperf/pretrainedResnet": 75.48,
}
ALLOWED_LOSS = {"mnist": 0.3, "cifar10": 0.5}


@pytest.mark.parametrize("public", PUBLIC_MODELS, ids=lambda public: public.name)
def test_top_1_at_the_default_width(shared, public):
    model, calibration = public.load(shared)
    images, labels = public.test_set(shared, model)
    quantised = quantise(model, [calibration], **public.scaling)
    assert float_top_1(model, quantised, images, labels) == pytest.approx(FLOAT_TOP_1[public.name], abs=0.03)
    assert top_1(quantised, images, labels) >= FLOAT_TOP_1[public.name] - ALLOWED_LOSS[public.data]


@pytest.mark.parametrize(("bits", "tolerance"), [(8, 0.01), (16, 1e-4)])
def test_the_official_vectors_of_mnist8(shared, bits, tolerance):
    inputs, outputs = (
        np.concatenate([numpy_helper.to_array(onnx.load_tensor(file)) for file in sorted(files)])
        for files in (
            (shared / "models" / "mnist8_vectors").glob(f"{kind}_*.pb") for kind in ("input", "output")
        )
    )
    model = load_model(shared / "models" / "mnist8.onnx")
    images = model.input_layout.to_maps(inputs)
    np.testing.assert_allclose(model.run(images), outputs, rtol=1e-4, atol=1e-2)
    result = run(quantise(model, [images], bits=bits), images)
    np.testing.assert_allclose(result, outputs, rtol=0, atol=tolerance * np.abs(outputs).max())
    assert result.argmax(1).tolist() == outputs.argmax(1).tolist()
