"""sq_neuron learning MNIST 3 against 5 in RTL simulation, beside the same neuron in floating point."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.errors import SquashError
from squash_model.images import open_images
from squash_model.units.neuron import Neuron
from squash_tb.neuron import Lesson, teach
from squash_tb.options import Options


def run(out: Path) -> dict[str, Any]:
    if not (shared := os.environ.get("SQUASH_SHARED")):
        print("Skipped: set SQUASH_SHARED to a folder with data/mnist.")
        return {}
    lessons = {units: learn_digits(Path(shared) / "data" / "mnist", units) for units in ("precise", "cri")}
    if failures := [lesson.failure for lesson in lessons.values() if lesson.failure]:
        raise SquashError(failures[0])
    rows = [[units, 100 * r.accuracy, 100 * r.float_accuracy, r.values] for units, r in lessons.items()]
    print(
        tabulate(
            rows, ["units", "test accuracy, %", "in float, %", "values equal to the twin"], floatfmt=".2f"
        )
    )
    return {units: asdict(lesson) for units, lesson in lessons.items()}


def learn_digits(mnist: Path, units: str, samples: int | None = None) -> Lesson:
    """One pass over the first `samples` threes and fives of the training set; all of the test set's."""
    neuron = Neuron(inputs=28 * 28, units=units)
    return teach(neuron, _digits(mnist, "train", samples), _digits(mnist, "test"), Options())


def _digits(mnist: Path, split: str, samples: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    images = open_images(mnist, (28, 28, 1), split=split)
    labels = np.asarray(images.labels)
    chosen = np.flatnonzero(np.isin(labels, (3, 5)))[:samples]
    pixels = images.take(chosen).reshape(len(chosen), -1)
    return pixels.astype(np.int64) >> 1, (labels[chosen] == 5).astype(np.int64)
