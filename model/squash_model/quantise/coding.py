"""What the hardware's input codes mean to the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import SquashError
from ..fixed import PIXEL, Format
from ..ops.round import MODES
from .calibration import check_values

USUAL_SCALINGS = (
    "--scale 1/255 for 0 to 1; --scale 2/255 --mean 1 for -1 to 1; --scale 1/255 with the --mean and --std "
    "of training for standardised pixels; --scale 1/32768 for 16-bit sound; or --scale 1 for raw values"
)


@dataclass(frozen=True)
class InputCoding:
    """A code means code * step + origin.

    Both have a value for each channel, or as [rows, columns, channels], one for each column of a long table.
    """

    step: list[Any]
    origin: list[Any]
    pixels: dict[str, list[float]] | None  # the scale, mean and std of integers; None if it takes only floats
    bits: int = PIXEL.width
    signed: bool = False
    rounding: str | None = None  # that of the model's own input quantiser, if the codes are its own
    first_code: int = 0  # the model's own code that code 0 is
    own_bits: int | None = None  # the width of the model's own codes, which may be less than the port's

    @property
    def format(self) -> Format:
        return Format(self.bits, self.signed)

    @cached_property
    def takes_raw_integers(self) -> bool:
        """Whether integers are the codes themselves. Otherwise the host scales and rounds them."""
        return bool(self.pixels) and [each.tolist() for each in self._scaling()] == [self.step, self.origin]

    def encode(self, images: np.ndarray) -> np.ndarray:
        """The codes. Floats beyond their range saturate."""
        codes = self.format
        holder = np.dtype(f"{'i' if codes.signed else 'u'}{1 if codes.width <= 8 else 2}")
        images = self._admitted(images)
        if images.dtype.kind == "f" or not self.takes_raw_integers:
            return self.nearest_codes(images).clip(codes.min, codes.max).astype(holder)
        if images.size and (images.min() < codes.min or images.max() > codes.max):
            raise SquashError(
                f"the integers run from {images.min()} to {images.max()}, but the design's {codes.width}-bit "
                f"input holds {codes.min}..{codes.max}: calibrate it on such values, or set --input-bits"
            )
        return images.astype(holder, copy=False)

    def nearest_codes(self, images: np.ndarray) -> np.ndarray:
        """The codes as floats, before they saturate."""
        step, origin = np.array(self.step), np.array(self.origin)
        if images.dtype.kind != "f":
            images = self.to_floats(images)
        if not self.rounding:
            return np.rint((images - origin) / step)
        # The model divides in float32, and ties must fall alike.
        zero_point = (self.first_code - origin / step).round(6)
        with np.errstate(over="ignore"):
            quotients = images.astype(np.float32) / step.astype(np.float32)
        return MODES[self.rounding](quotients + zero_point) - self.first_code

    def to_floats(self, images: np.ndarray) -> np.ndarray:
        images = self._admitted(images)
        if images.dtype.kind != "f":
            gain, shift = self._scaling()
            images = images * gain + shift
        with np.errstate(over="ignore"):  # calibration reports infinite values
            return images.astype(np.float32, copy=False)

    def span(self) -> tuple[float, float]:
        """The least and the greatest float that any code stands for."""
        ends = [code * np.array(self.step) + self.origin for code in (self.format.min, self.format.max)]
        return float(np.min(ends)), float(np.max(ends))

    def _scaling(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.pixels
        return scaling_grid(self.pixels)

    def _admitted(self, images: np.ndarray) -> np.ndarray:
        check_values(images)
        has_own_sign = self.rounding and self.signed  # These are the codes of an int8 model.
        if images.dtype == np.int8 and has_own_sign and not self.takes_raw_integers:
            return images * np.array(self.step) + self.origin
        is_unscaled = self.takes_raw_integers or not self.pixels
        if images.dtype == np.uint8 and has_own_sign and is_unscaled:
            if self.span() == (0, PIXEL.max):  # The model's codes stand for the bytes themselves.
                return images.astype(np.float32)
            raise SquashError(
                "this design takes floats, or its model's own signed codes, and these are unsigned bytes; to "
                f"give it pixels, compile it again and say what they mean: {USUAL_SCALINGS}"
            )
        if images.dtype.kind != "f" and not self.pixels:
            raise SquashError(
                "this design was compiled for floats, with no scaling, so it refuses integer pixels; give "
                f"floats, or compile it again and say what an integer means: {USUAL_SCALINGS}"
            )
        return images


def scaling_grid(pixels: dict[str, list[float]]) -> tuple[np.ndarray, np.ndarray]:
    """The step and origin of integers that mean (x * scale - mean) / std."""
    scale, mean, std = (np.array(pixels[name]) for name in ("scale", "mean", "std"))
    return scale / std, -mean / std
