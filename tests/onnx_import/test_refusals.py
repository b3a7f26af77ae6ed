"""What cannot be compiled is refused with its cause, and never gives a wrong result in silence."""

import re

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.reading import limits
from support.onnx_models import Net, pixels, stored_model, worst_error

KERNEL = np.ones((2, 2, 3, 3))


def image():
    return Net("N", 2, 6, 8, opset=19)


def second_operand(op, constant):
    net = Net(2, 2)
    net.last = net.node(op, constant, "x")
    return net


@pytest.mark.parametrize(
    ("net", "cause"),
    [
        (image().add("LRN", size=3), "LRN node with output 't0': this operator is not supported"),
        (image().add("Relu", domain="com.example", name="mine"), "com.example.Relu node 'mine'"),
        (image().add("Conv", KERNEL[:, :1]), "do not fit"),
        (image().add("Conv", np.ones((2, 2, 9, 9))), "Conv node"),
        (image().add("Conv", KERNEL, np.ones(5)), "does not fit"),
        (image().add("Conv", KERNEL, strides=[0, 1]), "malformed"),
        (image().add("Conv", KERNEL, strides=[1, 8], auto_pad="SAME_UPPER"), "runtimes disagree"),
        (image().add("Conv", "x"), "must be constant"),
        (image().add("Conv", KERNEL * np.nan), "'w0' holds NaN"),
        (image().add("Conv", KERNEL, [np.inf, 0]), "'w1' holds NaN or an infinite"),
        (image().add("MaxPool", kernel_shape=[2, 2], pads=[2, 0, 0, 0]), "not smaller than the kernel"),
        (image().add("Pad", [0, 0, 1, 1, 0, 0, 1, 1], mode="reflect"), "mode = 'reflect'"),
        (image().add("Conv", KERNEL).add("Pad", [0, 1, 0, 0, 0, 0, 0, 0]), "only the rows and columns"),
        (image().add("Pad", [0, 0, 1, 0, 0, 0, 0, 0], -np.inf), "infinite padding"),
        (image().add("Relu", alpha=0.1), "alpha"),
        (image().add("Softmax").add("Relu"), "only as the last layer"),
        (image().add("Dropout", 0.5, True), "training mode"),
        (image().add("Cast", to=TensorProto.INT32), "cast from float32 to int32"),
        (image().add("Div", 0.0), "divides by zero"),
        (image().add("BatchNormalization", *np.ones((3, 2)), [1.0, -1.0]), "negative variance"),
        (image().add("Mul", np.arange(48.0).reshape(6, 8)).add("Conv", KERNEL), "'t0'.* differs within"),
        (image().add("Conv", KERNEL).add("ReduceMean", [1]), "over channels"),
        (image().add("Conv", KERNEL).add("Transpose", perm=[0, 1, 3, 2]).add("Conv", KERNEL), "moved values"),
        (Net(4, 6).add("Reshape", [2, 12]).add("MatMul", np.ones((12, 2))), "of one image"),
        (Net(4, 4).add("Gemm", np.ones((4, 4)), transA=1), "transA = 1"),
        (Net(4, 4).add("Transpose").add("MatMul", np.ones((4, 4))), "of one image"),
        (second_operand("MatMul", np.ones((2, 2))), "first input must come from the image"),
        (image().add("Conv", np.ones((3, 1, 3, 3)), group=2), "do not fit"),
        (image().add("MaxPool", kernel_shape=[2, 2], dilations=[2, 1]), r"dilations = \[2, 1\]"),
        (image().add("Resize", "", [1.0, 1, 2, 2], mode="linear"), "mode = 'linear'"),
        (image().add("Resize", "", [1.0, 1, 1.5, 2]), "whole number of times"),
        (image().add("Resize", "", [1.0, 1, 3, 3], nearest_mode="floor"), "whole number of times"),
        (image().add("Conv", KERNEL).add("Resize", "", [1.0, 2, 1, 1]), "only the rows and columns"),
        (image().add("Conv", KERNEL).add("Slice", [0], [4], [2], [2]), "skips rows"),
        (image().add("Concat", np.ones((1, 2, 6, 8)), axis=1), "is a constant"),
        (image().add("GlobalMaxPool").add("Expand", [1, 2, 6, 8]).add("Relu"), "comes from an Expand"),
        (image().add("ArgMax", axis=1).add("Cast", to=TensorProto.FLOAT).add("Relu"), "only as the last"),
        (image().add("PRelu", np.arange(48.0).reshape(6, 8)), "differs within a channel"),
        (Net("N", 3, "height", "width").add("Relu"), "height.*no dynamic axis"),
        (Net(1, 2, 3, 4, opset=6).add("Relu"), "opset is 6"),
        (image().add("Add", "nowhere"), "nothing in it makes the tensor 'nowhere'"),
        (image().add("Add", "t1").add("Relu"), "loop"),
    ],
)
def test_refusal_names_the_cause(net, cause):
    with pytest.raises(SquashError, match=cause):
        net.load()


def test_all_bad_nodes_are_named_at_once_and_no_good_one():
    net = image().add("Conv", KERNEL, name="good1").add("Mystery", domain="com.example", name="bad1")
    net.add("Conv", KERNEL, odd=1, name="bad2").add("Relu", name="good2").add("Hardmax", name="bad3")
    batch = net.node("Slice", net.node("Shape", net.last, name="good3"), [0], [1], name="good4")
    net.add("Reshape", net.node("Concat", batch, [-1], axis=0, name="good5"), name="good6")
    net.add("Gemm", np.full((4, 4), np.nan), name="bad4")
    with pytest.raises(SquashError, match="4 of the model's nodes") as caught:
        net.load()
    assert all(f"bad{number}" in str(caught.value) for number in range(1, 5))
    assert "good" not in str(caught.value)


def test_a_cause_is_named_once_and_blames_no_node_that_only_reads_its_result():
    net = image()
    for number in range(40):
        weights = net.node("Squeezed", KERNEL, domain="com.example", name=f"q{number}")
        net.add("Conv", weights, pads=[1] * 4).add("Relu")
    with pytest.raises(SquashError) as caught:
        net.add("Softmax").add("Mystery", domain="com.example").load()
    _, many, one = str(caught.value).splitlines()
    assert re.fullmatch(
        r"  40 com.example.Squeezed nodes \(('q\d+', ){3}\.\.\.\): this operator is not supported", many
    )
    assert "Mystery" in one


@pytest.mark.parametrize("kind", ["input", "output"])
def test_one_input_and_one_output(kind):
    proto = image().add("Relu").proto()
    getattr(proto.graph, kind).append(helper.make_tensor_value_info("extra", TensorProto.FLOAT, [1]))
    with pytest.raises(SquashError, match=f"one {kind}, but has 2.*'extra'"):
        load_model(proto.SerializeToString())


@pytest.mark.parametrize("content", [b"", b"hello\n", b"\x89PNG\r\n\x1a\n" + bytes(99), b"PK\x03\x04" * 9])
def test_a_foreign_file(content, tmp_path):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(SquashError, match=r"m\.onnx is not an ONNX model"):
        load_model(tmp_path / "m.onnx")


def test_a_missing_file_and_a_folder(tmp_path):
    for path, cause in ((tmp_path / "absent.onnx", "No such file"), (tmp_path, "directory")):
        with pytest.raises(SquashError, match=cause):
            load_model(path)


def test_a_cut_or_corrupted_file_never_gives_a_traceback():
    rng = np.random.default_rng(0)
    whole = stored_model(rng).proto().SerializeToString()
    for length in range(1, len(whole), 37):
        with pytest.raises(SquashError, match="cut short"):
            load_model(whole[:length])
    refused = 0
    for place in rng.integers(len(whole), size=250):
        try:
            load_model(whole[:place] + rng.bytes(1) + whole[place + 1 :])
        except SquashError:
            refused += 1
    assert refused > 100


def test_sizes_past_the_limits_are_refused_before_they_are_made():
    declared = image().add("Conv", KERNEL).proto()
    declared.graph.initializer[0].dims[0] = limits.WEIGHTS
    made = image()
    made.add("Add", made.node("ConstantOfShape", [1 << 20, 1 << 20]))
    long = image()
    for _ in range(limits.NODES + 1):
        long.add("Identity")
    for proto in (
        declared,
        made.proto(),
        long.proto(),
        Net(1, 3, 1 << 15, 1 << 15).add("Relu").proto(),
        image().add("Pad", [0, 0, 0, 0, 0, 0, 1 << 20, 1 << 20]).proto(),
    ):
        with pytest.raises(SquashError, match=r"too large.*the limit is"):
            load_model(proto.SerializeToString())


@pytest.fixture
def split_model(tmp_path):
    (tmp_path / "model").mkdir()
    path, proto = tmp_path / "model" / "m.onnx", image().add("Conv", KERNEL * np.arange(3)).proto()
    onnx.save(proto, path, save_as_external_data=True, location="m.data", size_threshold=0)
    return path


def test_external_data_is_found_from_another_folder_and_then_embedded(split_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = load_model("model/m.onnx")
    split_model.with_suffix(".data").unlink()
    copy, images = load_model(model.to_bytes()), pixels(np.random.default_rng(0), model, 2)
    assert worst_error(copy) < 1e-4
    assert (copy.run(images) == model.run(images)).all()


def test_external_data_that_is_missing_or_short(split_model):
    data = split_model.with_suffix(".data")
    data.write_bytes(data.read_bytes()[:50])
    with pytest.raises(SquashError, match=r"m\.data, which cannot be read"):
        load_model(split_model)
    data.unlink()
    with pytest.raises(SquashError, match=r"m\.data, which is missing"):
        load_model(split_model)


def test_external_data_must_be_beside_the_model(split_model, tmp_path):
    split_model.with_suffix(".data").rename(tmp_path / "m.data")
    proto = onnx.load(split_model, load_external_data=False)
    proto.graph.initializer[0].external_data[0].value = "../m.data"
    split_model.write_bytes(proto.SerializeToString())
    with pytest.raises(SquashError, match="cannot be read"):
        load_model(split_model)
    with pytest.raises(SquashError, match="separate file"):
        load_model(proto.SerializeToString())
