"""Files that are refused, and how a file's format is told."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.formats import load_model
from squash_model.quantise import quantise
from support.tflite_cases import SHAPE, pad, residual, resize
from support.tflite_models import Net


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "net.bin").write_bytes(content)
        return load_model(tmp_path / "net.bin")

    return load


def custom(net):
    net.op("CUSTOM", [0])
    net.model.operatorCodes[-1].customCode = "FlexErf"


def float_layer_among_codes(net):
    x = net.op("DEQUANTIZE", [net.conv(0, 4)], dtype=np.float32)
    net.dtype = np.dtype(np.float32)
    net.conv(net.conv(x, 2), 2)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (custom, "FlexErf node 't1': this operator is not supported"),
        (
            lambda net: net.op("QUANTIZE", [0], None, (0.001, 0), np.int16),
            "QUANTIZE node 't1': it works on INT16",
        ),
        (
            lambda net: net.conv(net.softmax(0), 2),
            "SOFTMAX node 't1': a softmax must be the model's last step",
        ),
        (lambda net: net.reduce("MEAN", net.conv(0, 2), [3]), "MEAN node 't5': it reduces over channels"),
        (lambda net: pad(net, 0, [[0, 0], [1, 1], [0, 0], [1, 1]]), "PAD node 't2': it changes the channels"),
        (lambda net: resize(net, (9, 14)), "its factors are not whole numbers"),
        (lambda net: resize(net, alignCorners=True), "align_corners copies some pixels more often"),
        (lambda net: net.op("MAXIMUM", [0, net.conv(0, 4, coding=net.given)]), "it combines two maps"),
        (lambda net: net.pair("ADD", 0, net.real(np.arange(7)[:, None] / 9)), "differs within a channel"),
        (
            lambda net: net.softmax(net.dense(0, 3, coding=(1e-8, 0))),
            "SOFTMAX node 't4': its scales are too extreme",
        ),
        (
            lambda net: net.pair("ADD", 0, net.conv(0, 4), (1e-8, 0)),
            "ADD node 't4': its scales are too extreme",
        ),
        (float_layer_among_codes, "CONV_2D node 't7': it works on floats in a model on codes"),
    ],
)
def test_a_refusal_names_the_one_true_cause(load, build, message):
    build(net := Net(SHAPE))
    with pytest.raises(SquashError, match=f"(?s)cannot compile 1 of .*{message}"):
        load(net.file())


def test_each_cause_stands_once(load):
    net, x = Net(SHAPE, dtype=np.float32), 0
    for _ in range(5):
        x = net.conv(net.op("L2_NORMALIZATION", [x], None, None, None, "L2Norm"), 4)
    net.op("FLOOR", [x])
    with pytest.raises(SquashError) as refusal:
        load(net.file())
    assert str(refusal.value).splitlines()[1:] == [
        "  5 L2_NORMALIZATION nodes ('t1', 't5', 't9', ...): this operator is not supported",
        "  FLOOR node 't21': this operator is not supported",
    ]


def test_two_outputs(load):
    net = Net(SHAPE)
    with pytest.raises(SquashError, match="must have one output, but has 2: 't3', 't6'"):
        load(net.file(net.conv(0, 2), net.conv(0, 3)))


def test_a_cut_file_is_refused(load):
    residual(net := Net(SHAPE))
    content = net.file()
    for size in range(0, len(content) - 4, 37):
        with pytest.raises(SquashError, match=r"net\.bin .*cut short"):
            load(content[:size])


@pytest.mark.parametrize("content", [b"<html>404</html>", b"\0\0\0\0TFL3", b"\x89HDF\r\n\x1a\n" + bytes(99)])
def test_a_foreign_file_is_refused(load, content):
    with pytest.raises(
        SquashError, match=r"net\.bin is (not an ONNX model or a TFLite one|a TFLite file, but)"
    ):
        load(content)


def test_an_int8_array_holds_the_models_own_codes_and_pixels_are_never_guessed(load):
    (net := Net(SHAPE, 1 / 128, -1)).conv(0, 2)
    model, codes = load(net.file()), np.arange(-128, 40, dtype=np.int8).reshape(SHAPE)
    pixels = np.full(SHAPE, 191, np.uint8)
    plain, scaled = quantise(model, None), quantise(model, None, scale=2 / 255, mean=1)
    assert (plain.encode(codes) == codes).all() and (scaled.encode(codes) == codes).all()
    assert (plain.encode((codes + 1.25) / 128) == codes).all()
    assert (scaled.encode(pixels) == 63).all()
    with pytest.raises(SquashError, match="unsigned bytes"):
        plain.encode(pixels)


@pytest.mark.parametrize("setting", [{"input_bits": 12}, {"activation": "shift_tanh"}])
def test_settings_that_would_change_the_codes_are_refused(load, setting):
    (net := Net(SHAPE)).conv(0, 2)
    with pytest.raises(SquashError, match="the model's"):
        quantise(load(net.file()), None, **setting)
