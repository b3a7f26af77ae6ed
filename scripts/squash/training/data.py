"""Labelled images or signals, read into memory as bytes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from squash_model.errors import SquashError
from squash_model.images import open_images

from .architecture import Shape

MAX_PIXEL_BYTES = 8 << 30
MAX_CLASSES = 4096


class Labelled(NamedTuple):
    images: Path | str
    labels: Path | str | None


class Data(NamedTuple):
    pixels: np.ndarray
    labels: np.ndarray
    classes: list[str]
    signed: bool  # whether the inputs were int8, and have had 128 added


def load(files: Labelled, shape: Shape, fit: str, split: str, classes: list[str] | None) -> Data:
    """`classes` are the training images', where these are the test images."""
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
