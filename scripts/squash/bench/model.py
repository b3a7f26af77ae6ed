"""The bit-exact model: its speed beside onnxruntime, its growth with the images, and its top-1."""

import os
import sys
import tempfile
import time
import timeit
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tabulate import tabulate

from squash_model import paths
from squash_model.cores import jobs
from squash_model.images import open_images
from squash_model.model import Model
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.quantise import Quantised, calibration_size, quantise
from squash_tb.synthesis.programs import run_program

from ..design.compiler import compile_model

SHIPPED = paths.EXAMPLES / "cifar10.onnx"
COUNTS = (1_000, 10_000, 50_000)
WIDTHS = (16, 8, 6, 4, 3, 2)
BATCH = 250


@dataclass(frozen=True)
class PublicModel:
    """One of the trained networks under SQUASH_SHARED, with the images and the scaling that it expects."""

    name: str
    data: str
    scaling: dict[str, Any]
    fit: str = "resize"

    def load(self, shared: Path) -> tuple[Model, np.ndarray]:
        """The model, and calibration images from the training set."""
        model = load_model(shared / "models" / f"{self.name}.onnx")
        training = open_images(shared / "data" / self.data, model.input_shape, self.fit, split="train")
        return model, training.sample(calibration_size(model))

    def test_set(self, shared: Path, model: Model) -> tuple[np.ndarray, np.ndarray]:
        images = open_images(shared / "data" / self.data, model.input_shape, self.fit)
        assert images.labels is not None
        return images.take(range(len(images))), images.labels


PUBLIC_MODELS = (
    PublicModel("mnist8", "mnist", {"scale": 1}),
    PublicModel("lenet5_3conv_relu", "mnist", {"scale": 1 / 255}, fit="pad"),
    PublicModel("lenet_pool_then_relu", "mnist", {"scale": 1 / 255, "mean": 0.1307, "std": 0.3081}),
    PublicModel("arm_cifar10_m7", "cifar10", {"scale": 1, "mean": [125, 123, 114]}),
    PublicModel("mlperf/pretrainedResnet", "cifar10", {"scale": 1}),
)


def run(out: Path) -> dict[str, Any]:
    shipped = load_model(SHIPPED)
    noise = np.random.default_rng(0).integers(0, 256, (COUNTS[0], *shipped.input_shape), np.uint8)
    figures = {
        "speed": [_speed(SHIPPED.stem, shipped, quantise(shipped, None), noise[:BATCH])],
        "growth": _growth(noise),
    }
    if shared := os.environ.get("SQUASH_SHARED"):
        figures["top-1, %"] = []
        for public in PUBLIC_MODELS:
            model, calibration = public.load(Path(shared))
            images, labels = public.test_set(Path(shared), model)
            widths = {bits: quantise(model, [calibration], bits=bits, **public.scaling) for bits in WIDTHS}
            row = {"model": public.name, "float": float_top_1(model, widths[8], images, labels)}
            figures["top-1, %"].append(
                row | {f"{bits} bits": top_1(each, images, labels) for bits, each in widths.items()}
            )
            if public.data == "cifar10":
                figures["speed"].append(_speed(public.name, model, widths[8], noise[:BATCH]))
    for title, rows in figures.items():
        print(title, tabulate(rows, "keys", intfmt=",", floatfmt=".2f"), sep="\n", end="\n\n")
    return figures


def top_1(quantised: Quantised, images: np.ndarray, labels: np.ndarray) -> float:
    return 100 * float(np.mean(_outputs(quantised, images).argmax(1) == labels))


def float_top_1(model: Model, quantised: Quantised, images: np.ndarray, labels: np.ndarray) -> float:
    outputs = np.concatenate([model.run(quantised.to_floats(batch)) for batch in _batches(images)])
    return 100 * float(np.mean(outputs.argmax(1) == labels))


def _batches(images: np.ndarray, size: int = BATCH) -> list[np.ndarray]:
    return [images[start : start + size] for start in range(0, len(images), size)]


def _outputs(quantised: Quantised, images: np.ndarray) -> np.ndarray:
    return quantised.decode(evaluate(quantised.network, quantised.encode(images)))


def _speed(name: str, model: Model, quantised: Quantised, images: np.ndarray) -> dict[str, Any]:
    """onnxruntime has its default optimisations, its best batch size, and its floats ready in its layout."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = jobs()
    session = onnxruntime.InferenceSession(model.to_bytes(), options, ["CPUExecutionProvider"])
    floats = np.ascontiguousarray(model.input_layout.to_tensors(quantised.to_floats(images)))

    def float_seconds(size: int) -> float:
        feeds = [{session.get_inputs()[0].name: batch} for batch in _batches(floats, size)]
        return min(timeit.repeat(lambda: [session.run(None, feed) for feed in feeds], repeat=12, number=1))

    ours = min(timeit.repeat(lambda: _outputs(quantised, images), repeat=12, number=1))
    theirs = min(map(float_seconds, (1, 16, BATCH)))
    per_image = 1e3 / len(images)
    return {
        "network": name,
        "threads": jobs(),
        "model, ms/image": ours * per_image,
        "onnxruntime, ms/image": theirs * per_image,
        "ratio": ours / theirs,
    }


def _growth(images: np.ndarray) -> list[dict[str, Any]]:
    """`squash run` with the model, from start to exit."""
    rows, planes = [], np.ascontiguousarray(images.transpose(0, 3, 1, 2))
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        work = Path(name)
        compile_model(SHIPPED, work / "design")
        for count in COUNTS:
            with (work / "images.npy").open("wb") as file:
                header = {"descr": "|u1", "fortran_order": False, "shape": (count, *planes.shape[1:])}
                np.lib.format.write_array_header_1_0(file, header)
                for _ in range(count // len(planes)):
                    planes.tofile(file)
            words = ["run", "design", "--images=images.npy", "-o", "out.npy"]
            started = time.perf_counter()
            used = run_program("squash", [sys.executable, "-m", "squash", *words], work)
            seconds = time.perf_counter() - started
            rows.append(
                {"images": count, "s": seconds, "CPU s": used.seconds, "peak MB": round(used.megabytes)}
            )
    return rows
