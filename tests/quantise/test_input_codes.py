"""The input's codes: stated scalings, a model's own codes, tables, signals, and what they cannot hold."""

import numpy as np
import pytest
from sklearn import datasets, model_selection, neural_network, preprocessing

from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.quantise import quantise
from squash_model.quantise.saturation import count_saturated
from support.onnx_models import Net, pixels, run, table_model


def rms_error(model, result, images):
    truth = model.run(result.to_floats(images))
    return np.sqrt(np.mean((run(result, images) - truth) ** 2) / truth.var(0).mean())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def signal_model(rng):
    net = Net("N", 2, 40).add("Conv", rng.normal(0, 0.3, (4, 2, 5)), pads=[2, 2]).add("Relu")
    return net.add("Flatten").add("MatMul", rng.normal(0, 0.1, (160, 3))).load()


@pytest.mark.parametrize("scaling", [{}, {"mean": 0.1307, "std": 0.3081}, {"std": 0.5}])
def test_integers_need_their_scale(signal_model, rng, scaling):
    with pytest.raises(SquashError, match=r"--scale 1/255 .* --scale 1 for raw values"):
        quantise(signal_model, [pixels(rng, signal_model, 4)], **scaling)


def test_a_mean_in_raw_units_states_the_scale(signal_model, rng):
    result = quantise(signal_model, [pixels(rng, signal_model, 4)], mean=[125, 114])
    assert (result.coding.step, result.coding.origin) == ([1, 1], [-125, -114])


@pytest.mark.parametrize("step", [1 / 64, 0.1, 1.0, 3.0])
@pytest.mark.parametrize("zero", [np.int8(0), np.int8(-3), np.uint8(7), np.int16(5)], ids=repr)
def test_a_models_own_input_codes_are_kept_even_at_ties(rng, step, zero):
    weights = np.eye(6, dtype=np.int8)
    net = Net("N", 6, opset=21).rounded(step, zero)
    model = net.add("MatMul", net.node("DequantizeLinear", weights, 1.0)).load()
    reach = 1.2 * np.iinfo(zero.dtype).max
    floats = (np.rint(rng.uniform(-2 * reach, 2 * reach, (300, 1, 1, 6))) / 2 * step).astype(np.float32)
    for calibration in (None, [floats[:4] / 50]):
        result = quantise(model, calibration)
        assert result.network.input.format.width == 8 * zero.itemsize
        np.testing.assert_allclose(run(result, floats), model.run(floats), rtol=1e-6, atol=step / 100)
    with pytest.raises(SquashError, match="refuses integer pixels"):
        result.encode(np.ones((1, 1, 1, 6), np.uint8))


@pytest.mark.parametrize("columns", [5, 63, 64, 75, 100, 101, 1000])
def test_each_column_of_a_table_has_its_own_step(rng, columns):
    net, rows = table_model(rng, columns, 600)
    model = net.load()
    rows = model.input_layout.to_maps(rows)
    result = quantise(model, [rows[:400]])
    assert rms_error(model, result, rows[400:]) < 0.04
    assert result.network.input.channels <= 63  # A long table still streams through a narrow port.


def test_a_table_of_integers_in_mixed_units(rng):
    spans = np.array([2, 90, 30_000, 5_000_000, 12])
    rows = rng.integers(0, spans, (300, 1, 1, 5))
    model = Net("N", 5).add("Div", spans * 1.0).add("MatMul", rng.normal(size=(5, 3))).load()
    assert rms_error(model, quantise(model, [rows[:200]], scale=1), rows[200:]) < 0.02


def test_a_column_that_is_constant_in_calibration_does_no_harm(rng):
    net, rows = table_model(rng, 8, 200)
    rows[:, 2], rows[:, 5] = rows[0, 2], 0
    model, rows = net.load(), rows[:, None, None]
    assert rms_error(model, quantise(model, [rows]), rows) < 0.03


def test_flat_pictures_in_floats_keep_their_bytes(rng):
    model = Net("N", 64).add("MatMul", rng.normal(size=(64, 3))).load()
    images = rng.integers(0, 256, (200, 8, 8, 1))
    images[:, 0] //= 100  # a dark border
    assert (quantise(model, [images / 255]).encode(images / 255) == images).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_a_real_table_loses_at_most_a_point(load):
    rows, labels = load(return_X_y=True)
    right = np.zeros(2)
    for train, test in model_selection.StratifiedKFold(3, shuffle=True, random_state=0).split(rows, labels):
        scaler = preprocessing.StandardScaler().fit(rows[train])
        fitted = neural_network.MLPClassifier((16,), learning_rate_init=0.01, max_iter=60, random_state=0)
        fitted.fit(scaler.transform(rows[train]), labels[train])
        net = Net("N", rows.shape[1]).add("Sub", scaler.mean_).add("Div", scaler.scale_)
        net.add("Gemm", fitted.coefs_[0], fitted.intercepts_[0]).add("Relu")
        model = net.add("Gemm", fitted.coefs_[1], fitted.intercepts_[1]).load()
        maps = rows[:, None, None].astype(np.float32)
        result = quantise(model, [maps[train]])
        assert count_saturated(result.coding, [maps[test]]) < 0.02 * maps[test].size
        for which, outputs in enumerate((model.run(maps[test]), run(result, maps[test]))):
            classes = outputs.argmax(1) if outputs.shape[1] > 1 else outputs[:, 0] > 0
            right[which] += np.sum(classes == labels[test])
    in_float, quantised = right / len(rows)
    assert in_float > 0.95 and quantised >= in_float - 0.01


@pytest.mark.parametrize(
    ("dtype", "low", "high", "bits", "codes", "is_raw"),
    [
        (np.int8, -128, 127, None, Format(8, True), True),
        (np.int8, 0, 90, None, Format(8, True), True),
        (np.int16, 0, 255, None, Format(8, False), True),
        (np.int16, -32768, 32767, None, Format(16, True), True),
        (np.int16, -2048, 2047, 12, Format(12, True), True),
        (np.int16, 0, 4095, 12, Format(12, False), True),
        (np.uint16, 0, 65535, None, Format(16, False), True),
        (np.int16, -32768, 32767, 10, Format(10, False), False),
        (np.int32, -400_000, 400_000, None, Format(16, False), False),
    ],
)
def test_integer_signals(signal_model, rng, dtype, low, high, bits, codes, is_raw):
    signals = rng.integers(low, high + 1, (150, 1, 40, 2)).astype(dtype)
    result = quantise(signal_model, [signals[:120]], bits=12, input_bits=bits, scale=1 / high)
    assert result.network.input.format == codes
    assert np.array_equal(result.encode(signals), signals) == is_raw
    np.testing.assert_allclose(result.to_floats(signals), signals / high, atol=1e-6)
    assert rms_error(signal_model, result, signals[120:]) < 0.005


def test_more_input_bits_give_less_error(signal_model, rng):
    signals = rng.normal(size=(120, 1, 40, 2)).astype(np.float32)
    errors = [
        rms_error(signal_model, quantise(signal_model, [signals], bits=16, input_bits=bits), signals)
        for bits in (4, 8, 12)
    ]
    assert errors[0] > 8 * errors[1] > 64 * errors[2]


@pytest.mark.parametrize("bits", [1, 17, 8.5])
def test_bad_input_bits(signal_model, bits):
    with pytest.raises(SquashError, match="from 2 to 16"):
        quantise(signal_model, [np.zeros((1, 1, 40, 2))], input_bits=bits)


@pytest.mark.parametrize(
    ("calibration", "given", "cause"),
    [
        (lambda x: x, lambda x: x / 255, "round nearly all detail away"),
        (lambda x: x, lambda x: x / 127.5 - 1, "cannot hold"),
        (lambda x: x * 1.0, lambda x: x / 255, "round nearly all detail away"),
        (lambda x: x / 255, lambda x: x * 1.0, "far outside"),
        (lambda x: x / 255, lambda x: x / 127.5 - 1, "of the values lie outside"),
        (lambda x: x, lambda x: x.astype(np.int16) - 128, "holds 0..255"),
        (lambda x: (x // 2).astype(np.int8), lambda x: x, "holds -128..127"),
    ],
)
def test_inputs_that_the_codes_cannot_hold(signal_model, rng, calibration, given, cause):
    images = pixels(rng, signal_model, 40)
    coding = quantise(signal_model, [calibration(images)], scale=1).coding
    assert count_saturated(coding, [calibration(images)]) == 0
    with pytest.raises(SquashError, match=cause):
        count_saturated(coding, np.split(given(images), 4))


def test_outliers_are_counted_and_a_column_in_other_units_is_refused(rng):
    net, rows = table_model(rng, 30, 200)
    rows = rows[:, None, None]
    coding = quantise(net.load(), [rows]).coding
    rows[[3, 50, 70], 0, 0, [1, 1, 9]] = 1e12, -1e12, 1e12
    assert count_saturated(coding, [rows]) == 3
    assert count_saturated(coding, [rows[3:4]]) == 1
    rows[..., 7] *= 1000
    with pytest.raises(SquashError, match="column or channel 7"):
        count_saturated(coding, [rows])
