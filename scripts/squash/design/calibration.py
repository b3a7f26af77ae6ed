"""Quantises a model on its calibration inputs, and judges the result on them."""

import sys
from typing import Any, NamedTuple

import numpy as np

from squash_model.errors import SquashError
from squash_model.images import Images
from squash_model.model import Model
from squash_model.quantise import Quantised, calibration_size, quantise

from ..accuracy import model_accuracy
from ..marks import Marks
from ..remedies import Settings, advise

_JUDGED_IMAGES = 128
_JUDGED_VALUES = 1 << 23  # of the largest map, over those images
CHOICES = ("bits", "input_bits", "activation")  # the settings that trade accuracy for area


class Calibrated(NamedTuple):
    quantised: Quantised
    record: dict[str, Any] | None  # for the manifest
    notes: list[str]


def calibrated(model: Model, images: Images | None, settings: Settings) -> Calibrated:
    """A design that misses the marks is refused, unless the user made one of the CHOICES."""
    if images is None:
        return Calibrated(quantise(model, None, **settings), None, [])
    notes = [f"Calibration: {images.note}."] if images.note else []
    size = calibration_size(model)
    drawn = np.random.default_rng(0).permutation(len(images))[:size]
    if images.take([0]).dtype == np.uint8:  # Other inputs are all read, because their range is not known.
        images, drawn = images.subset(np.sort(drawn)), np.argsort(np.argsort(drawn))
    quantised = quantise(model, images.batches(min(size, 256)), **settings)

    largest = max(each.size for each in quantised.network.maps)
    judged = images.take(np.sort(drawn[: np.clip(_JUDGED_VALUES // largest, 1, _JUDGED_IMAGES)]))
    accuracy, marks = model_accuracy(model, quantised, judged), Marks()
    if missed := marks.missed(accuracy):
        advice = advise(model, quantised, settings, marks, images.take(np.sort(drawn)), judged)
        fault = (
            f"on its calibration inputs the design does not stand for the float network: {missed}. {advice}"
        )
        if all(settings[name] is None for name in CHOICES):
            raise SquashError(f"{fault}. To write it all the same, give --bits")
        print(f"warning: {fault}", file=sys.stderr)
        notes.append(f"Warning: {fault}.")
    figures = {"usual_rms": accuracy.rms_truth, "usual_variation": accuracy.variation}
    # Three figures hide the last bits, in which machines differ.
    outputs = {name: float(f"{value:.3g}") for name, value in figures.items()}
    return Calibrated(quantised, {"outputs": outputs, "missed": bool(missed)}, notes)
