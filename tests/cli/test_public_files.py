"""Every public model and case can be read, and its bit-exact model is near the outside truth.

`squash bench files` puts the same files through the commands and the RTL.
"""

import os
from dataclasses import replace
from pathlib import Path

import pytest

import squash
from squash.accuracy import model_accuracy
from squash.bench.files import uses
from squash.marks import Marks
from squash_model import paths
from squash_model.formats import load_model
from squash_model.quantise import quantise
from squash_model.quantise.saturation import count_saturated

NAMES = [file.name for file in uses(Path(os.environ.get("SQUASH_SHARED", "none")))]


@pytest.mark.parametrize("name", NAMES)
def test_a_public_file_is_near_the_truth(shared, tmp_path, name):
    file, use = next((file, use) for file, use in uses(shared).items() if file.name == name)
    if use.data == "data/cifar10":  # Opening all those pictures takes seconds.
        use = replace(use, data=str(paths.EXAMPLES / "photos"))
    inputs = use.inputs(shared, file, pictures=16)
    model = load_model(file)
    images = model.input_layout.to_maps(inputs)
    if file.parent.name == "cases":
        quantised = squash.compile(file, tmp_path, inputs, **use.options).quantised
    else:  # Planning these takes seconds each.
        quantised = quantise(model, [images] if use.calibrated else None, **use.options)
    count_saturated(quantised.coding, [images])  # which must not refuse them
    accuracy = model_accuracy(model, quantised, images[: 1 if name == "espcn.onnx" else 16])
    assert Marks().relative_error(accuracy) < 0.04
