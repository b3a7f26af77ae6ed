"""The networks that were trained for a part, beside the papers': top-1 against LUTs. Needs SQUASH_SHARED.

Each is planned for its part and rate. One that fits is also verified in RTL, synthesised and routed.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from squash_model import paths, targets
from squash_model.errors import SquashError
from squash_model.files import replacing
from squash_model.images import open_images
from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.plan import Fabric
from squash_model.quantise import quantise

from ..design.compiler import compile_model
from ..training.budget import Budget
from ..verifying import verify
from .devices import routed, simulated, synthesised

_SAMPLE = 100  # test images that are played through the RTL
_BATCH = 250


class Task(NamedTuple):
    data: str
    budget: Budget
    examples: tuple[str, ...]


TASKS = {
    "CIFAR-10": Task("cifar10", Budget(targets.device("xc7a35t"), 1024), ("cifar10_lean", "cifar10")),
    "MNIST": Task("mnist", Budget(targets.device("up5k"), 1800), ("mnist_lean", "lenet5")),
}


def run(out: Path) -> dict[str, Any]:
    if not (shared := os.environ.get("SQUASH_SHARED")):
        print("skipped: SQUASH_SHARED must name a folder with data/cifar10 and data/mnist")
        return {}
    figures = {}
    for task in TASKS.values():
        for name in task.examples:
            figures[name] = measure(name, task.budget, Path(shared, "data", task.data), out)
            print(name, tabulate(figures[name].items(), floatfmt=",.2f"), "", sep="\n", flush=True)
    draw(figures, out / "accuracy-against-luts.png")
    return figures


def measure(name: str, budget: Budget, data: Path, out: Path) -> dict[str, Any]:
    file = paths.EXAMPLES / f"{name}.onnx"
    quantised = quantise(model := load_model(file), None)
    images = open_images(data, model.input_shape, classes=model.classes)
    batches = (evaluate(quantised.network, quantised.encode(batch)) for batch in images.batches(_BATCH))
    classes = np.concatenate([codes.reshape(len(codes), -1).argmax(1) for codes in batches])
    plan = budget.plan(file.read_bytes())
    figures = {
        "top-1, %": 100 * np.mean(classes == images.labels),
        "LUTs, estimated": round(plan.cost(Fabric(budget.device.family)).luts),
    }
    if not budget.holds(plan):
        return figures
    design = compile_model(
        file, out / "trained" / name, device=budget.device.name, clocks_per_frame=budget.clocks
    )
    if failure := verify(design, images.sample(_SAMPLE).transpose(0, 3, 1, 2))["failure"]:
        raise SquashError(f"{name}: {failure}")
    return figures | simulated(design) | synthesised(design) | routed(design)


def draw(figures: dict[str, Any], picture: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for panel, (title, task) in zip(figure.subplots(1, len(TASKS)), TASKS.items(), strict=True):
        for name in task.examples:
            found = figures[name]
            luts, is_measured = found.get("LUTs", found["LUTs, estimated"]), "LUTs" in found
            method = "by Yosys" if is_measured else "estimated"
            label = f"{name}.onnx: {found['top-1, %']:.2f}%, {luts:,} LUTs {method}"
            panel.plot(luts, found["top-1, %"], "o", fillstyle="full" if is_measured else "none", label=label)
        part = task.budget.device
        panel.axvline(part.luts, color="grey", linestyle="--", label=f"all of the {part.name.upper()}")
        panel.margins(0.1, 1)
        panel.set(title=f"{title} at {task.budget.clocks:,} clocks a frame", xlim=(0, None))
        panel.set(xlabel=f"{part.family.name} LUTs", ylabel="top-1 on the test images, %")
        panel.grid(alpha=0.3)
        panel.legend(loc="lower right")
    with replacing(picture) as draft:
        figure.savefig(draft, format="png", dpi=100)
