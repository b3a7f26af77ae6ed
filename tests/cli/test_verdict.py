"""When `squash verify` says PASS, and when `squash compile` refuses to write a design."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

import squash as api
from squash.accuracy import Accuracy
from squash.marks import Marks, near_chance
from support.onnx_models import Net

VERIFY = ["verify", "d", "--images", "x.npy", "--sim", "icarus"]
COMPILE = ["compile", "net.onnx", "-o", "d", "--calibrate", "x.npy"]


def save(net, inputs):
    onnx.save(net.proto(), "net.onnx")
    np.save("x.npy", inputs)
    return net.load().run(inputs[:, None, None].astype(np.float32))


@pytest.fixture
def classifier(squash):
    """A small classifier of bytes, labelled with its own classes."""
    rng = np.random.default_rng(0)
    net = Net("N", 6).add("Sub", 128.0).add("MatMul", rng.normal(0, 0.01, (6, 8))).add("Relu")
    net.add("MatMul", rng.normal(size=(8, 4)))
    np.save("y.npy", save(net, rng.integers(0, 256, (80, 6), np.uint8)).argmax(1))


def scored(values, truth, classifies=True):
    accuracy = Accuracy()
    for part in np.array_split(np.arange(len(truth)), min(3, len(truth))):
        accuracy.measure(values[part], truth[part])
        if classifies:
            accuracy.classify(values[part], truth[part])
    return accuracy


def test_too_few_bits_warn_then_fail_and_the_advice_is_true(squash, classifier):
    status, _, warning = squash(*COMPILE, "--scale", "1", "--bits", "2")
    assert status == 0 and "warning" in warning and "--bits 6 would help" in warning
    status, text, error = squash(*VERIFY, "--labels", "y.npy")
    assert status == 1 and text.endswith("FAIL\n")
    assert "a loss of" in error
    advised = re.search(r"--bits (\d+) would help", error)[1]
    result = json.loads(Path("build/verify/verify.json").read_text())
    assert (result["passed"], result["mismatches"]) == (False, 0)

    def passes(**marks):
        return api.verify("d", "x.npy", "y.npy", simulator="icarus", **marks)["passed"]

    error, loss = result["max_error"], 100 * (result["float_top1"] - result["top1"])
    assert passes(max_error=1.01 * error, max_loss=loss + 0.1)
    assert not passes(max_error=0.99 * error, max_loss=loss + 0.1)
    assert not passes(max_loss=loss - 0.1)
    assert squash(*COMPILE, "--scale", "1", "--bits", advised)[::2] == (0, "")
    assert squash(*VERIFY, "--labels", "y.npy")[0] == 0


def test_a_wrong_scaling_fails_with_labels(squash, classifier):
    squash(*COMPILE, "--scale", "1/255")
    status, _, error = squash(*VERIFY, "--labels", "y.npy")
    assert status == 1 and "chance" in error and "--scale" in error and "labels" in error


def test_a_useless_design_is_not_written_by_default(squash):
    """The output is a small difference between two large inputs, which only finer input codes can show."""
    rng = np.random.default_rng(0)
    inputs = (rng.normal(size=(100, 1)) + rng.normal(0, 1e-3, (100, 2))).astype(np.float32)
    save(Net("N", 2).add("MatMul", np.array([[1.0], [-1.0]])), inputs)
    status, _, error = squash(*COMPILE)
    assert status == 1 and not Path("d").exists()
    assert "with --input-bits 16 would help" in error
    assert squash(*COMPILE, "--bits", "8")[0] == 0
    assert squash(*COMPILE, "--input-bits", "16")[::2] == (0, "")
    assert "[31:0] s_axis_tdata" in Path("d/squash_top.v").read_text()
    assert squash(*VERIFY, "--limit", "10")[0] == 0


def test_more_bits_are_not_advised_where_they_would_not_help(squash):
    rng = np.random.default_rng(0)
    inputs = (rng.normal(size=(100, 1)) + rng.normal(0, 1e-6, (100, 2))).astype(np.float32)
    save(Net("N", 2).add("MatMul", np.array([[1.0], [-1.0]])), inputs)
    status, _, error = squash(*COMPILE)
    assert status == 1 and "No trial with up to 16 bits" in error and "would help" not in error


def test_calibration_that_is_unlike_the_inputs_is_named(squash, classifier):
    np.save("dim.npy", np.load("x.npy") // 16 + 120)
    assert squash(*COMPILE[:-1], "dim.npy", "--scale", "1")[0] == 0
    assert "Calibrating on inputs like these would help" in squash(*VERIFY, "--limit", "20")[2]


@pytest.mark.parametrize("last", ["Sigmoid", "Identity"])
def test_a_classifier_with_one_output_on_signed_samples(squash, last):
    inputs = np.random.default_rng(0).integers(-2048, 2048, (30, 3), np.int16)
    save(Net("N", 3).add("MatMul", np.array([[4.0], [-4.0], [0.0]])).add(last), inputs)
    np.save("y.npy", (inputs[:, 0] > inputs[:, 1]) * 1)
    assert squash(*COMPILE, "--scale", "1/2048", "--input-bits", "12")[0] == 0
    result = json.loads(squash(*VERIFY, "--labels", "y.npy", "--json")[1])
    assert (result["passed"], result["top1"], result["float_top1"]) == (True, 1, 1)


def test_a_final_argmax_is_judged_by_its_classes(squash):
    rng = np.random.default_rng(0)
    net = Net("N", 6).add("MatMul", rng.normal(size=(6, 5))).add("ArgMax", axis=1, keepdims=0)
    proto = net.proto()
    proto.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.INT64
    onnx.save(proto, "net.onnx")
    inputs = rng.normal(size=(100, 6)).astype(np.float32)
    np.save("x.npy", inputs)
    np.save("y.npy", (inputs @ onnx.numpy_helper.to_array(net.weights[0])).argmax(1))
    assert "of its classes differ" in squash(*COMPILE, "--input-bits", "2")[2]
    assert squash(*COMPILE)[::2] == (0, "")
    result = json.loads(squash(*VERIFY, "--labels", "y.npy", "--json", "--limit", "30")[1])
    assert result["passed"] and result["float_top1"] == 1 and result["top1"] == result["agreement"] > 0.9


def test_outliers_are_counted_and_unscaled_inputs_refused(squash, classifier):
    squash(*COMPILE, "--scale", "1")
    floats = np.load("x.npy")[:10].astype(np.float32)
    floats[:2, 0] = 260
    np.save("x.npy", floats)
    assert "2 of 60 input values" in squash("run", "d", "--images", "x.npy", "-o", "out.npy")[2]
    assert json.loads(squash(*VERIFY, "--json")[1])["saturated_inputs"] == 2
    with pytest.raises(api.SquashError, match="cannot hold"):
        api.run("d", floats / 255)


def drop_last_source():
    Path("d/files.f").write_text("\n".join(Path("d/files.f").read_text().split()[:-1]))


def list_a_broken_top():
    Path("d/mine.v").write_text(Path("d/squash_top.v").read_text().replace("endmodule", ""))
    Path("d/files.f").write_text(Path("d/files.f").read_text().replace("squash_top.v", "mine.v"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (drop_last_source, "files.f lacks"),
        (list_a_broken_top, "squash_top"),
        (lambda: Path("d/files.f").write_text("gone.v\n"), "gone.v is missing"),
        (lambda: Path("d/manifest.json").unlink(), "not a design"),
        (lambda: Path("x.npy").unlink(), "does not exist"),
    ],
)
def test_no_earlier_pass_outlives_a_failure(squash, classifier, damage, cause):
    squash(*COMPILE, "--scale", "1")
    assert api.verify("d", "x.npy", simulator="icarus", limit=1, out="out")["passed"]
    assert {file.name for file in Path("out").iterdir()} == {"verify.json", "report.html"}
    damage()
    with pytest.raises(api.SquashError, match=cause):
        api.verify("d", "x.npy", simulator="icarus", limit=1, out="out")
    assert not list(Path("out").iterdir())


def test_a_regression_is_judged_by_what_it_varies_by():
    truth = 1e4 + np.random.default_rng(0).normal(size=(100, 1))
    constant = scored(np.full_like(truth, 1e4), truth, classifies=False)
    assert constant.variation == pytest.approx(truth.std())
    assert "of what they vary by" in Marks().missed(constant)
    assert not Marks().missed(scored(truth + 0.05, truth, classifies=False))


def test_a_lone_input_is_judged_by_the_usual_outputs():
    near_zero = scored(np.array([[0.02]]), np.array([[0.001]]), classifies=False)
    assert Marks().missed(near_zero) and not Marks(usual_rms=3, usual_variation=3).missed(near_zero)


def test_one_close_image_among_a_few_fails_only_a_stated_mark():
    truth = np.eye(10)
    truth[0, 1] = 0.99
    values = truth.copy()
    values[0, 1] = 1.01
    accuracy, labels = scored(values, truth), np.arange(10)
    assert not Marks().missed(accuracy, labels)
    assert Marks(max_loss=5).missed(accuracy, labels) and Marks(max_loss=5).missed(accuracy)


@pytest.mark.parametrize(
    ("labels", "predicted", "fails"),
    [
        (np.arange(100) % 10, np.full(100, 3), True),
        (np.arange(100) % 10, np.where(np.arange(100) < 40, np.arange(100) % 10, 0), False),
        (np.arange(2), np.array([5, 5]), False),
        (np.zeros(16, int), np.repeat([0, 4], [11, 5]), False),
        (np.repeat([0, 1], [400, 100]), np.zeros(500, int), True),
    ],
    ids=["one class for all", "weak but working", "too few", "a sorted set's start", "the common class"],
)
def test_near_chance(labels, predicted, fails):
    outputs = np.eye(10)[predicted]
    assert bool(near_chance(scored(outputs, outputs), labels)) == fails
