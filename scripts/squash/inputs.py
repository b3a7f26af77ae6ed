"""The inputs that a compiled design is given: opening them, and checking that its codes can hold them."""

import math

import numpy as np

from squash_model.fixed import PIXEL
from squash_model.images import Images, ImageSource, open_images
from squash_model.quantise.saturation import count_saturated

from .batches import batch_size
from .design import Design


def open_for(
    design: Design,
    images: ImageSource,
    fit: str,
    labels: ImageSource | None = None,
    classes: list[str] | None = None,
) -> Images:
    shape = design.quantised.network.input.shape
    return open_images(images, shape, fit, labels, design.input_layout, classes=classes)


def saturated_values(design: Design, images: Images) -> int:
    """How many values lie beyond the design's codes. Inputs that they plainly cannot hold are refused."""
    coding = design.quantised.coding
    if coding.takes_raw_integers and coding.format.max >= PIXEL.max and images.take([0]).dtype == np.uint8:
        return 0  # No picture need be read twice.
    return count_saturated(coding, images.batches(batch_size(design.quantised.network.input)))


def saturation_note(saturated: int, images: Images) -> str:
    values = len(images) * math.prod(images.shape)
    return f"{saturated:,} of {values:,} input values lie beyond the design's codes, and saturate."
