"""`squash train` on tiny sets: it learns, it repeats, and the integer model loses nothing."""

import argparse
import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image
from scipy.io import savemat

import squash
from squash.commands import curves as curves_command
from squash.commands import train as train_command
from squash.training.architecture import Architecture
from squash.training.bodies import bodies, pruned
from squash.training.recipes import OWN_NETWORK, PRESETS, Augmentation, Recipe
from squash_model import targets, units
from squash_model.errors import SquashError
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.requantise import Requantise
from squash_model.plan import Cost, Fabric
from squash_model.quantise import quantise

pytest.importorskip("torch")

import torch

from squash.training import loop
from squash.training.augment import augment
from squash.training.budget import Budget
from squash.training.export import to_onnx
from squash.training.layers import TANH, ShiftTanh
from squash.training.muon import orthogonalised


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SQUASH_CACHE", str(tmp_path / "cache"))
    torch.set_num_threads(1)


def stripes(count, shape, seed=0):
    """Noisy images in three classes: plain, with lying stripes, and with standing ones."""
    rows, columns, _ = np.indices(shape)
    patterns = np.stack([np.full(shape, 0.5), rows // 2 % 2, columns // 2 % 2])
    labels = np.arange(count) % 3
    noise = np.random.default_rng(seed).integers(0, 156, (count, *shape))
    return (noise + 100 * patterns[labels]).astype(np.uint8), labels


def command(module, line):
    module.add_arguments(parser := argparse.ArgumentParser())
    return module.run(parser.parse_args(line.split()))


def run_onnx(model, pixels):
    """With onnxruntime's default optimisations, as a user would."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {"pixels": pixels.transpose(0, 3, 1, 2).astype(np.float32)})[0]


def trained(network, shape, input_bits=8, **settings):
    preset = PRESETS.get(network, OWN_NETWORK._replace(layers=network))
    architecture = Architecture.parse(shape, preset.layers, input_bits)
    recipe = Recipe(architecture, preset.augmentation, epochs=3, batch=16, **preset.settings | settings)
    return loop.train(recipe, *stripes(192, shape), classes=3)


def test_the_trainers_tanh_is_the_hardwares():
    codes = np.arange(-128, 128)
    seen = ShiftTanh.apply(torch.from_numpy(codes / 2**TANH.in_frac).float())
    assert np.array_equal(seen, units.twin("shift_tanh", codes, 8, TANH.in_frac, TANH.out_frac))


@pytest.mark.parametrize(
    ("network", "shape", "settings"),
    [
        ("cnn3", (17, 11, 3), {}),
        ("lenet5", (20, 16, 1), {"bfloat16": True}),
        ("12x3s2:200,12x3p:500,32x2vg", (17, 11, 3), {"input_bits": 4}),
        ("8x5vp:100,16:300", (12, 12, 1), {"input_bits": 7, "activation": "shift_tanh"}),
    ],
)
def test_training_onnxruntime_and_the_integer_model_agree_exactly(network, shape, settings):
    net = trained(network, shape, **settings).net
    pixels, labels = stripes(90, shape, seed=1)
    pixels = np.concatenate([pixels, np.where(pixels > 128, 255, 0).astype(np.uint8), 0 * pixels[:1]])
    seen = loop.class_scores(net, torch.from_numpy(pixels)).numpy()
    assert (seen[:90].argmax(1) == labels).mean() > 0.9

    model = to_onnx(net, ["a", "b", "c"])
    onnx.checker.check_model(model, full_check=True)
    assert np.array_equal(run_onnx(model, pixels), seen)
    quantised = quantise(load_model(model), None)
    assert np.array_equal(quantised.decode(evaluate(quantised.network, quantised.encode(pixels))), seen)
    stages = quantised.network.ops
    assert max(np.abs(stage.weights).max() for stage in stages if isinstance(stage, Conv)) <= 7
    assert max(stage.multiplier.max() for stage in stages if isinstance(stage, Requantise)) < 64


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
def test_float_networks_are_saved_as_trained(activation):
    net, history, _ = trained("lenet5", (16, 20, 1), activation=activation)
    pixels, _ = stripes(20, (16, 20, 1), seed=1)
    saved = run_onnx(to_onnx(net, ["a", "b", "c"]), pixels)
    assert np.allclose(saved, loop.class_scores(net, torch.from_numpy(pixels)), atol=1e-4)
    assert history[2]["loss"] < history[1]["loss"] < history[0]["loss"]


@pytest.mark.parametrize("stop_in", [2, 3])
def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path, monkeypatch, stop_in):
    def weights(**settings):
        return to_onnx(trained("6x3p:30,8x3g:99,9", (8, 8, 1), **settings).net, ["a", "b", "c"])

    unbroken = weights()
    assert weights(seed=1) != unbroken
    shutil.rmtree(tmp_path / "cache")

    epoch, begun = loop._epoch, []

    def epoch_that_stops_once(*arguments):
        begun.append(loss := epoch(*arguments))
        if len(begun) == stop_in:
            raise KeyboardInterrupt
        return loss

    monkeypatch.setattr(loop, "_epoch", epoch_that_stops_once)
    with pytest.raises(KeyboardInterrupt):
        weights()
    assert weights() == unbroken and len(begun) == 4


def test_augmentation_shifts_and_mirrors_whole_images():
    torch.manual_seed(0)
    image = torch.zeros(7, 9, 2, dtype=torch.uint8)
    image[3, 2] = torch.tensor([5, 6])
    moved = augment(image.repeat(300, 1, 1, 1), Augmentation(shift=1, mirror=True))
    places = {tuple(place) for place in (moved[:, 1] == 6).nonzero()[:, 1:].tolist()}
    assert places == {(row, column) for row in (2, 3, 4) for column in (1, 2, 3, 5, 6, 7)}
    assert torch.equal(moved[:, 0] == 5, moved[:, 1] == 6)


def test_a_users_own_pictures(tmp_path):
    names = ["even", "lying", "standing <&>"]
    for split, seed in ("train", 0), ("test", 1):
        pixels, labels = stripes(90, (8, 8, 3), seed)
        for number, label in enumerate(labels):
            (folder := tmp_path / "set" / split / names[label]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels[number]).save(folder / f"{number}.png")
    assert command(train_command, "set --test set --shape 8x8x3 --epochs 4 --batch 8 -o new/mine.onnx") == 0

    assert not list(tmp_path.rglob("*.pt"))
    assert json.loads(onnx.load("new/mine.onnx").metadata_props[0].value) == names
    score = (run_onnx("new/mine.onnx", pixels).argmax(1) == labels).mean()
    assert json.loads((tmp_path / "build/train/mine.json").read_text())["test_top1"] == score > 0.9
    assert command(curves_command, "build/train/mine.json -o curves.png") == 0
    assert Image.open("curves.png").size == (500, 380)
    with pytest.raises(SquashError, match=r"mine\.onnx as a record"):
        command(curves_command, "new/mine.onnx")


def test_numbered_folders_are_classes_in_the_order_of_their_numbers(tmp_path):
    pixels, labels = stripes(90, (8, 8, 3))
    for number, label in enumerate(labels):
        (folder := tmp_path / "set" / ["2", "7", "10"][label]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[number]).save(folder / f"{number}.png")
    assert command(train_command, "set --test set --shape 8x8x3 --epochs 4 --batch 8 -o mine.onnx") == 0
    assert json.loads(onnx.load("mine.onnx").metadata_props[0].value) == ["2", "7", "10"]
    score = (run_onnx("mine.onnx", pixels).argmax(1) == labels).mean()
    assert json.loads((tmp_path / "build/train/mine.json").read_text())["test_top1"] == score > 0.9


def on_device(pixels, labels, device, clocks, **options):
    """Train and compile for a part. Returns the architecture, the design and its inputs."""
    np.save("x.npy", inputs := pixels.transpose(0, 3, 1, 2))
    np.save("y.npy", labels)
    part = {"device": device, "clocks_per_frame": clocks}
    record = squash.train(
        "x.npy", "fitted.onnx", labels="y.npy", shape=pixels.shape[1:], epochs=4, batch=16, **part, **options
    )
    design = squash.compile("fitted.onnx", "design", **part)
    assert design.manifest["clocks_per_frame"] <= clocks and design.manifest["input"]["lane_bits"] == 8
    return record["recipe"]["architecture"], design, inputs


def test_a_network_for_a_device_fills_it_and_loses_nothing():
    pixels, labels = stripes(192, (12, 12, 1))
    architecture, design, inputs = on_device(pixels, labels, "hx8k", 200)
    scores = squash.run(design, inputs, engine="model")
    assert np.array_equal(scores, run_onnx("fitted.onnx", pixels))
    assert (scores.argmax(1) == labels).mean() > 0.9
    assert architecture["input_bits"] < 8

    cost = design.manifest["estimate"]["ice40"]["with_dsp"]
    assert Cost(**cost).cells(targets.family("ice40")) > 0.7 * 7680
    convs = [op for op in design.quantised.network.ops if isinstance(op, Conv)]
    sparse = [
        (conv, layer["kept"])
        for conv, layer in zip(convs, architecture["layers"], strict=False)
        if layer["kept"]
    ]
    assert sparse
    for conv, kept in sparse:
        assert set(np.abs(conv.weights).flat) <= {0, 1, 2, 4} and np.count_nonzero(conv.weights) <= kept


def test_signed_signals_go_in_as_they_are():
    labels = np.arange(192) % 3
    random = np.random.default_rng(0)
    waves = np.sin(np.arange(32) * (0.3 + labels[:, None]) + random.uniform(0, 7, (192, 1)))
    signals = (100 * waves + random.uniform(-28, 28, waves.shape)).astype(np.int8)[:, None, :, None]
    signals[0, 0, :2, 0] = -128, 127
    _, design, inputs = on_device(signals, labels, "up5k", 256)
    scores = squash.run(design, inputs, engine="model")
    assert design.manifest["input"]["signed"]
    assert np.array_equal(
        scores, onnxruntime.InferenceSession("fitted.onnx").run(None, {"pixels": inputs})[0]
    )
    assert (scores.argmax(1) == labels).mean() > 0.9


def test_a_network_that_outgrows_its_budget_is_thinned_until_it_fits():
    recipe = Recipe(
        Architecture.parse((8, 8, 1), "8x3p:50,16x3:900"), epochs=2, batch=16, **OWN_NETWORK.settings
    )
    part, data = targets.device("hx8k"), stripes(96, (8, 8, 1))
    plan = Budget(part, 64).plan(to_onnx(loop.train(recipe, *data, classes=3).net))
    cells = plan.cost(Fabric(part.family)).cells(part.family)
    budget = Budget(replace(part, luts=int(0.97 * cells / part.family.usable)), 64)
    assert not budget.holds(plan)
    net = loop.train(recipe, *data, classes=3, budget=budget).net
    assert budget.holds(budget.plan(to_onnx(net))) and 700 < net.layers[1].matrix().count_nonzero() < 900


@pytest.mark.parametrize(
    "shape",
    [(1, 1, 9), (1, 2, 1), (2, 2, 3), (3, 200, 1), (49, 10, 1), (12, 13, 1), (999, 1, 2), (480, 640, 3)],
)
def test_every_body_suits_every_shape(shape):
    for body in bodies(shape):
        architecture = pruned(Architecture(shape, body.layers(shape, body.least_width)), 0.25)
        assert Architecture.parse(shape, str(architecture)) == architecture
        rows, columns, _ = architecture.geometry[-1].result
        assert 1 <= rows * columns <= 16


def test_muon_steps_along_every_direction_of_the_gradient():
    gradient = torch.randn(8, 30, generator=torch.manual_seed(0)) * torch.logspace(0, -1, 8)[:, None]
    assert torch.linalg.cond(gradient) > 8
    assert torch.linalg.cond(orthogonalised(gradient)) < 2
    assert torch.allclose(orthogonalised(gradient.T), orthogonalised(gradient).T * (30 / 8) ** 0.5)


def test_svhns_digits_are_not_mirrored(tmp_path):
    pixels, _ = stripes(20, (32, 32, 3))
    savemat("train_32x32.mat", {"X": pixels.transpose(1, 2, 3, 0), "y": np.arange(20)[:, None] % 10 + 1})
    assert command(train_command, "train_32x32.mat --epochs 2 -o svhn.onnx") == 0
    assert run_onnx("svhn.onnx", pixels).shape == (20, 10)
    recipe = json.loads((tmp_path / "build/train/svhn.json").read_text())["recipe"]
    assert recipe["augmentation"]["mirror"] is False


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x.npy", "has no labels"),
        ("signed.npy --labels two.npy", r"outside 0\.\.255"),
        ("floats.npy --labels two.npy", "holds floats"),
        ("x.npy --labels one.npy", "2 to 4096 classes"),
        (
            "x.npy --labels two.npy --test x.npy --test-labels four.npy",
            "classes that the training images lack",
        ),
        ("x.npy --labels two.npy --epochs 1", "epochs must be at least 2"),
        ("x.npy --labels two.npy --rate nan", "rate must be"),
        ("x.npy --labels two.npy --shape 4x32x3", "too small"),
        ("x.npy --labels two.npy --network resnet", "'resnet' is not a layer"),
        ("x.npy --labels two.npy --network 8,8x3", "dense ones come last"),
        ("x.npy --labels two.npy --network 8x3:217", "must keep from 8 to 216"),
        ("x.npy --labels two.npy --input-bits 0", "from 1 to 8"),
        ("x.npy --labels two.npy --test int8.npy --test-labels two.npy", "both be int8"),
        ("x.npy --labels two.npy --device up5k", "give both"),
        ("x.npy --labels two.npy --device up6k --clocks-per-frame 9999", "unknown device"),
        ("x.npy --labels two.npy --device up5k --clocks-per-frame 1023", "at least 1024"),
        ("x.npy --labels two.npy --device up5k --clocks-per-frame 9999 --activation tanh", "tanh is float"),
        (
            "x.npy --labels two.npy --device hx1k --clocks-per-frame 1024",
            "even the smallest network does not fit",
        ),
        (
            "x.npy --labels two.npy --device up5k --clocks-per-frame 4096 --network lenet5 --shape 32x32x3",
            "this network does not fit",
        ),
        ("x.npy --labels two.npy -o x.npy", r"ends in \.onnx"),
    ],
)
def test_bad_requests_are_refused_before_training(tmp_path, line, message):
    pixels = np.zeros((4, 3, 32, 32), np.uint8)
    arrays = {"x": pixels, "floats": pixels / 255, "one": [1] * 4, "two": [0, 1] * 2, "four": range(4)}
    arrays["signed"] = pixels.astype(np.int16) - 1
    arrays["int8"] = pixels.astype(np.int8)
    for name, array in arrays.items():
        np.save(name, array)
    with pytest.raises(SquashError, match=message):
        command(train_command, f"-o out.onnx {line}")
    assert not list(tmp_path.rglob("*.onnx")) + list(tmp_path.rglob("*.pt"))
