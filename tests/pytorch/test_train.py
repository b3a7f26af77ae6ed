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

from squash.commands import curves as curves_command
from squash.commands import train as train_command
from squash.train.recipes import ARCHITECTURES, IN_FRAC, OUT_FRAC, Augmentation, Recipe
from squash_model import units
from squash_model.errors import SquashError
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.requantise import Requantise
from squash_model.quantise import quantise

pytest.importorskip("torch")

import torch

from squash.train import loop
from squash.train.augment import augment
from squash.train.export import to_onnx
from squash.train.layers import ShiftTanh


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


def trained(network, shape, **settings):
    recipe = Recipe(replace(ARCHITECTURES[network], shape=shape), epochs=3, batch=16, **settings)
    return loop.train(recipe, *stripes(192, shape), classes=3)


def test_the_trainers_tanh_is_the_hardwares():
    codes = np.arange(-128, 128)
    seen = ShiftTanh.apply(torch.from_numpy(codes / 2**IN_FRAC).float())
    assert np.array_equal(seen, units.twin("shift_tanh", codes, 8, IN_FRAC, OUT_FRAC))


@pytest.mark.parametrize(
    ("network", "shape", "bfloat16"), [("cnn3", (17, 11, 3), False), ("lenet5", (20, 16, 1), True)]
)
def test_training_onnxruntime_and_the_integer_model_agree_exactly(network, shape, bfloat16):
    net = trained(network, shape, bfloat16=bfloat16).net
    pixels, labels = stripes(90, shape, seed=1)
    pixels = np.concatenate([pixels, np.where(pixels > 128, 255, 0).astype(np.uint8), 0 * pixels[:1]])
    seen = loop.class_scores(net, torch.from_numpy(pixels)).numpy()
    assert (seen[:90].argmax(1) == labels).mean() > 0.9

    model = to_onnx(net, ["a", "b", "c"]).SerializeToString()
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
    saved = run_onnx(to_onnx(net, ["a", "b", "c"]).SerializeToString(), pixels)
    assert np.allclose(saved, loop.class_scores(net, torch.from_numpy(pixels)), atol=1e-4)
    assert history[2]["loss"] < history[1]["loss"] < history[0]["loss"]


@pytest.mark.parametrize("stop_in", [2, 3])
def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path, monkeypatch, stop_in):
    def weights(**settings):
        return to_onnx(trained("lenet5", (16, 16, 1), **settings).net, ["a", "b", "c"]).SerializeToString()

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


def test_svhns_digits_are_not_mirrored(tmp_path):
    pixels, _ = stripes(20, (32, 32, 3))
    savemat("train_32x32.mat", {"X": pixels.transpose(1, 2, 3, 0), "y": np.arange(20)[:, None] % 10 + 1})
    assert command(train_command, "train_32x32.mat --epochs 2 -o svhn.onnx") == 0
    assert run_onnx("svhn.onnx", pixels).shape == (20, 10)
    recipe = json.loads((tmp_path / "build/train/svhn.json").read_text())["recipe"]
    assert recipe["architecture"]["augmentation"]["mirror"] is False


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
        ("x.npy --labels two.npy -o x.npy", r"ends in \.onnx"),
    ],
)
def test_bad_requests_are_refused_before_training(tmp_path, line, message):
    pixels = np.zeros((4, 3, 32, 32), np.uint8)
    arrays = {"x": pixels, "floats": pixels / 255, "one": [1] * 4, "two": [0, 1] * 2, "four": range(4)}
    arrays["signed"] = pixels.astype(np.int8) - 1
    for name, array in arrays.items():
        np.save(name, array)
    with pytest.raises(SquashError, match=message):
        command(train_command, f"-o out.onnx {line}")
    assert not list(tmp_path.rglob("*.onnx")) + list(tmp_path.rglob("*.pt"))
