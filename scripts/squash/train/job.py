"""One run of `squash train`: from files of images to a saved network and its record."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from squash_model.errors import SquashError
from squash_model.files import write_whole
from squash_model.images import open_images

from .budget import Budget
from .export import to_onnx
from .loop import accuracy, train
from .recipes import Augmentation, Recipe
from .sizing import Sizer

MAX_PIXEL_BYTES = 8 << 30  # the images are held in memory
MAX_CLASSES = 4096
SAMPLE = 1000  # images whose contrast decides how far the pixels are narrowed
RECORDS = Path("build") / "train"


class Labelled(NamedTuple):
    images: Path
    labels: Path | None


class Data(NamedTuple):
    pixels: np.ndarray
    labels: np.ndarray
    classes: list[str]
    signed: bool  # whether the inputs were int8, and have had 128 added


class Job(NamedTuple):
    """What a command asks for. The images settle whatever is None."""

    training: Labelled
    test: Labelled | None
    output: Path
    fit: str
    mirror: bool | None = None
    budget: Budget | None = None
    chooses_layers: bool = False  # for the budget, in place of the recipe's
    input_bits: int | None = None


def train_and_save(recipe: Recipe, job: Job) -> None:
    """Everything that can be refused is refused before the first epoch."""
    output, budget = job.output, job.budget
    if output.is_dir() or output.suffix != ".onnx":
        raise SquashError(f"{output} must name a file that ends in .onnx")
    data = _load(job.training, recipe, job.fit, "train", None)
    test_data = _load(job.test, recipe, job.fit, "test", data.classes) if job.test else None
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

    write_whole(output, to_onnx(net, data.classes).SerializeToString())

    top1 = None
    if test_data:
        top1 = accuracy(net, torch.from_numpy(test_data.pixels), torch.from_numpy(test_data.labels))
        print(f"top-1 on {len(test_data.labels):,} test images: {top1:.2%}")
    record = RECORDS / f"{output.stem}.json"
    record.write_text(json.dumps({"recipe": asdict(recipe), "history": history, "test_top1": top1}, indent=1))
    checkpoint.unlink(missing_ok=True)
    print(f"wrote {output} and {record}")
    if budget:
        if not budget.holds(plan := budget.plan(net)):
            raise SquashError(f"{output} does not fit {budget} after all: it needs {budget.describe(plan)}")
        print(f"on {budget} it takes {budget.describe(plan)}")


def _augmentation(recipe: Recipe, mirror: bool | None, data: Data) -> Augmentation:
    if mirror is None:
        is_picture = recipe.architecture.is_picture and not data.signed
        mirror = recipe.augmentation.mirror and is_picture and data.classes != list("0123456789")
    return replace(recipe.augmentation, mirror=mirror)


def _load(files: Labelled, recipe: Recipe, fit: str, split: str, classes: list[str] | None) -> Data:
    shape = recipe.architecture.shape
    images = open_images(files.images, shape, fit, files.labels, split=split, classes=classes)
    if images.note:
        print(f"{files.images}: {images.note}")
    if images.labels is None:
        option = "--test-labels" if classes else "--labels"
        raise SquashError(
            f"{files.images} has no labels: sort its pictures into class folders, or give {option}"
        )
    if (dtype := images.take([0]).dtype).kind == "f":
        raise SquashError(f"{files.images} holds floats, but training takes integers from 0 to 255, or int8")
    if len(images) * np.prod(shape) > MAX_PIXEL_BYTES:
        raise SquashError(f"{files.images} has more than the limit of {MAX_PIXEL_BYTES >> 30} GiB of pixels")

    labels = images.labels
    names = images.class_names or [str(number) for number in range(labels.max() + 1)]
    if classes is None and images.class_names and names[0] == "0":
        used, labels = np.unique(labels, return_inverse=True)  # Folders 1, 2 and 7 are three classes.
        names = [names[number] for number in used]
    if classes is None and (len(names) > MAX_CLASSES or np.ptp(labels) == 0):
        found = len(names) if len(names) > MAX_CLASSES else 1
        raise SquashError(f"training takes 2 to {MAX_CLASSES} classes, and {files.images} has {found}")
    if classes is not None and (len(names) > len(classes) or images.class_names not in (None, classes)):
        raise SquashError(f"{files.images} has classes that the training images lack")

    pixels = np.empty((len(images), *shape), np.uint8)
    step = 256
    with tqdm(total=len(images), desc="reading", unit="image", leave=False, disable=None) as progress:
        for number, batch in enumerate(images.batches(step)):
            if dtype != np.int8 and (batch.min() < 0 or batch.max() > 255):
                raise SquashError(f"{files.images} has values outside 0..255: scale them to that, or to int8")
            pixels[number * step :][: len(batch)] = batch.view(np.uint8) ^ 128 if dtype == np.int8 else batch
            progress.update(len(batch))
    return Data(pixels, labels.astype(np.int64), names, dtype == np.int8)
