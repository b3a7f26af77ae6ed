"""One run of `squash train`: from files of images to a saved network and its record."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch

from squash_model.errors import SquashError
from squash_model.files import write_whole

from .budget import Budget
from .data import Data, Labelled, load
from .export import to_onnx
from .loop import accuracy, train
from .recipes import Augmentation, Recipe
from .sizing import Sizer

SAMPLE = 1000  # images whose contrast decides how far the pixels are narrowed
RECORDS = Path("build") / "train"


class Job(NamedTuple):
    """What is asked for beside the recipe."""

    training: Labelled
    test: Labelled | None
    output: Path
    fit: str
    mirror: bool | None  # None leaves it to the images
    budget: Budget | None
    chooses_layers: bool  # for the budget, in place of the recipe's
    input_bits: int | None  # None leaves them to the budget


def train_and_save(recipe: Recipe, job: Job) -> dict[str, Any]:
    """Everything that can be refused is refused before the first epoch."""
    output, budget, shape = job.output, job.budget, recipe.architecture.shape
    data = load(job.training, shape, job.fit, "train", None)
    test_data = load(job.test, shape, job.fit, "test", data.classes) if job.test else None
    if test_data and test_data.signed != data.signed:
        raise SquashError("the training inputs and the test inputs must both be int8, or neither")
    recipe = replace(recipe, signed=data.signed, augmentation=_augmentation(recipe, job.mirror, data))
    if budget:
        deviation = float(data.pixels[:: -(-len(data.pixels) // SAMPLE)].std((0, 1, 2)).min())
        sizer = Sizer(budget, recipe, len(data.classes), deviation, job.input_bits)
        architecture, plan = sizer.best() if job.chooses_layers else sizer.given()
        recipe = replace(recipe, architecture=architecture)
        print(f"training --network {architecture} --input-bits {architecture.input_bits}")
        print(f"on {budget} it should take {budget.describe(plan)}", flush=True)
    for folder in output.parent, RECORDS:
        folder.mkdir(parents=True, exist_ok=True)
    net, history, checkpoint = train(recipe, data.pixels, data.labels, len(data.classes), budget)

    write_whole(output, model := to_onnx(net, data.classes))

    top1 = None
    if test_data:
        top1 = accuracy(net, torch.from_numpy(test_data.pixels), torch.from_numpy(test_data.labels))
        print(f"top-1 on {len(test_data.labels):,} test images: {top1:.2%}")
    record = RECORDS / f"{output.stem}.json"
    content = {"recipe": asdict(recipe), "history": history, "test_top1": top1}
    write_whole(record, json.dumps(content, indent=1).encode())
    checkpoint.unlink(missing_ok=True)
    print(f"wrote {output} and {record}")
    if budget:
        if not budget.holds(plan := budget.plan(model)):
            raise SquashError(f"{output} does not fit {budget} after all: it needs {budget.describe(plan)}")
        print(f"on {budget} it takes {budget.describe(plan)}")
    return content


def _augmentation(recipe: Recipe, mirror: bool | None, data: Data) -> Augmentation:
    if mirror is None:
        is_picture = recipe.architecture.is_picture and not data.signed
        mirror = recipe.augmentation.mirror and is_picture and data.classes != list("0123456789")
    return replace(recipe.augmentation, mirror=mirror)
