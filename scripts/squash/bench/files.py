"""Every model and case under SQUASH_SHARED, through `squash compile` and `squash verify`."""

import json
import os
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.errors import SquashError
from squash_model.formats import load_model
from squash_model.images import Images, open_images
from squash_model.layout import Shape
from squash_tb.synthesis.programs import run_program

from .model import PUBLIC_MODELS

VERIFIED_INPUTS = 2
_PICTURES = 1024  # as many as calibration can use
_MOST_VALUES = 1 << 23  # in those pictures


@dataclass(frozen=True)
class Use:
    """How a file is given its inputs."""

    data: str | None  # an array, or a set of pictures; None for seeded noise
    options: dict[str, Any] = field(default_factory=dict)
    calibrated: bool = True
    pixels: str = "bytes"  # or "fractions" of 255, or "signed": less 128
    fit: str = "resize"

    def inputs(self, shared: Path, file: Path, pictures: int = _PICTURES) -> np.ndarray:
        if self.data and self.data.endswith(".npy"):
            return np.load(shared / self.data)
        model = load_model(file)
        if not self.data:
            return np.random.default_rng(0).normal(size=(256, *model.input_layout.tensor_shape)).astype("f")
        found = _pictures(shared / self.data, model.input_shape, self.fit)
        count = min(pictures, _MOST_VALUES // model.graph.input.size)
        tensors = model.input_layout.to_tensors(found.sample(count))
        if self.pixels == "signed":
            return (tensors.astype(np.int16) - 128).astype(np.int8)
        return tensors / np.float32(255) if self.pixels == "fractions" else tensors


@cache
def _pictures(path: Path, shape: Shape, fit: str) -> Images:
    return open_images(path, shape, fit, split="train")


_MNIST, _CIFAR, _KEYWORDS = "data/mnist", "data/cifar10", "data/mlperf/keywords.npy"
REFUSED = {"same_pool_wide_stride.onnx"}  # as the manual says: runtimes disagree on its padding
_USES = {
    **{f"{each.name}.onnx": Use(f"data/{each.data}", each.scaling, fit=each.fit) for each in PUBLIC_MODELS},
    "ad01_int8.tflite": Use("data/mlperf/anomaly.npy", calibrated=False),
    "kws_ref_model.onnx": Use(_KEYWORDS, calibrated=False),
    "kws_ref_model.tflite": Use(_KEYWORDS, calibrated=False),
    "pretrainedResnet.onnx": Use(_CIFAR, {"scale": 1}),
    "pretrainedResnet.tflite": Use(_CIFAR, {"scale": 1}),
    "pretrainedResnet_quant.tflite": Use(_CIFAR, calibrated=False, pixels="signed"),
    "str_ww_ref_model.tflite": Use("data/mlperf/wake_word.npy", calibrated=False),
    "vww_96_float.tflite": Use(_CIFAR, {"scale": 1 / 255}),
    "vww_96_int8.tflite": Use(_CIFAR, calibrated=False, pixels="signed"),
    "espcn.onnx": Use(_CIFAR, {"scale": 1 / 255}, calibrated=False),
    "jet_tagger.onnx": Use(None),
    "resnet8.onnx": Use(_CIFAR, calibrated=False, pixels="fractions"),
    "tfc_1w1a.onnx": Use(_MNIST, {"scale": 1 / 255}, calibrated=False),
    "tfc_2w2a.onnx": Use(_MNIST, calibrated=False, pixels="fractions"),
    "dead_channel.onnx": Use("cases/dead_channel.npy", {"scale": 2 / 255, "mean": 1}),
}


def uses(shared: Path) -> dict[Path, Use]:
    """A file that is not in the table has its inputs beside it."""
    files = [file for folder in ("cases", "models") for file in sorted((shared / folder).rglob("*"))]
    return {
        file: _USES.get(file.name) or Use(str(file.with_suffix(".npy").relative_to(shared)))
        for file in files
        if file.suffix in (".onnx", ".tflite") and file.name not in REFUSED
    }


def measure(shared: Path, file: Path, use: Use) -> dict[str, Any]:
    row: dict[str, Any] = {"file": file.name}
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        work, squash = Path(name), [sys.executable, "-m", "squash"]
        options = [f"--{key}={','.join(map(str, np.ravel(value)))}" for key, value in use.options.items()]
        if use.calibrated:
            options.append("--calibrate=inputs.npy")
        try:
            np.save(work / "inputs.npy", use.inputs(shared, file))
            usage = run_program("compile", [*squash, "compile", file, "-o", "design", *options], work)
            row |= {"compile, CPU s": usage.seconds, "MB": round(usage.megabytes)}
            verify = ["verify", "design", "--images=inputs.npy", f"--limit={VERIFIED_INPUTS}", "-o", "."]
            run_program("verify", [*squash, *verify], work)
        except SquashError as error:
            return row | {"verdict": str(error)}
        result = json.loads((work / "verify.json").read_bytes())
    figures = {"clocks a frame": round(result["clocks_per_frame"]), "latency": result["latency_clocks"]}
    return row | {"error, %": 100 * result["relative_error"], **figures, "verdict": "PASS"}


def run(out: Path) -> dict[str, Any]:
    if not os.environ.get("SQUASH_SHARED"):
        print("Skipped: SQUASH_SHARED does not name a folder of models.")
        return {"files": []}
    shared, rows = Path(os.environ["SQUASH_SHARED"]).resolve(), []
    for file, use in uses(shared).items():
        rows.append(measure(shared, file, use))
        print(f"{file.name}: {rows[-1]['verdict']}", file=sys.stderr)
    print(tabulate(rows, "keys", intfmt=",", floatfmt=".1f", missingval="-"))
    return {"files": rows}
