"""TFLite files through the commands, and their RTL against LiteRT."""

import json
from pathlib import Path

import numpy as np

from squash_model.tflite_import import TfliteModel
from support.tflite_cases import RELU, SHAPE, concat, sigmoid
from support.tflite_models import SAME, Net, litert


def small_network():
    """Each kind of hardware that an int8 file can need, and the number of its logits' tensor."""
    net = Net(SHAPE, 0.047, -11)
    x = net.conv(0, 4, stride=2, depthwise=True, activation=RELU)
    x = net.pair("ADD", x, net.conv(x, 4, (1, 1), steps=np.full(4, 1 / 256)))
    gate = sigmoid(net, net.reduce("MEAN", x, coding=(0.02, 2), keep=True))
    x = concat(net, net.pair("MUL", x, gate), net.op("HARD_SWISH", [x]))
    net.softmax(logits := net.dense(net.pool(x, "AVERAGE", padding=SAME), 5, coding=(0.03, 7)))
    return net, logits


def test_the_rtl_of_an_int8_file_equals_litert(squash, monkeypatch):
    net, logits = small_network()
    Path("net.tflite").write_bytes(net.file())
    np.save("x.npy", codes := np.random.default_rng(0).integers(-128, 128, (20, *SHAPE[1:]), np.int8))
    assert squash("compile", "net.tflite", "-o", "d")[0] == 0
    assert squash("run", "d", "--images", "x.npy", "--engine", "icarus", "-o", "y.npy")[0] == 0
    expected = np.exp((litert(net.file(), codes, logits) - 7.0) * 0.03)
    np.testing.assert_allclose(np.load("y.npy"), expected / expected.sum(1, keepdims=True), rtol=1e-5)

    verify = ["verify", "d", "--images", "x.npy", "--sim", "icarus", "--limit", 4, "--json"]
    status, out, _ = squash(*verify)
    assert status == 0 and json.loads(out)["max_error"] == 0

    run = TfliteModel.run
    monkeypatch.setattr(TfliteModel, "run", lambda model, images: run(model, images) + 1e-4)
    status, out, _ = squash(*verify)
    assert status == 1 and "differs from that of LiteRT" in json.loads(out)["failure"]


def test_a_float_file_needs_calibration_and_then_verifies(squash):
    (net := Net(SHAPE, dtype=np.float32)).softmax(net.dense(net.conv(0, 2, (1, 2), activation=RELU), 3))
    Path("net.onnx").write_bytes(net.file())  # The name does not matter.
    np.save("x.npy", np.random.default_rng(0).normal(size=(12, *SHAPE[1:])))
    status, _, errors = squash("compile", "net.onnx", "-o", "d")
    assert status == 1 and "--calibrate" in errors
    assert squash("compile", "net.onnx", "-o", "d", "--calibrate", "x.npy")[0] == 0
    assert squash("verify", "d", "--images", "x.npy", "--sim", "icarus")[0] == 0
