"""What the hardware's input bytes mean to the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import SquashError
from ..fixed import PIXEL, Format
from ..onnx_import import FloatModel
from .calibration import Sample, check_values
from .meaning import Meaning, grid_ahead

_CHANNEL_VALUES = 4096  # with fewer samples than this, a channel takes the range of all the channels


@dataclass(frozen=True)
class InputCoding:
    """A byte means byte * step + origin, for each channel."""

    step: list[float]
    origin: list[float]
    pixels: dict[str, list[float]] | None  # the scale, mean and std of integers; None if it takes only floats
    bits: int = PIXEL.width
    signed: bool = False

    @property
    def format(self) -> Format:
        return Format(self.bits, self.signed)

    def encode(self, images: np.ndarray) -> np.ndarray:
        if self._are_pixels(images):
            return images.astype(np.uint8, copy=False)
        return np.rint((images - np.array(self.origin)) / self.step).clip(0, PIXEL.max).astype(np.uint8)

    def to_floats(self, images: np.ndarray) -> np.ndarray:
        if self._are_pixels(images):
            images = images * np.array(self.step) + self.origin
        with np.errstate(over="ignore"):  # calibration reports infinite values
            return images.astype(np.float32, copy=False)

    def _are_pixels(self, images: np.ndarray) -> bool:
        check_values(images)
        if images.dtype.kind != "f" and not self.pixels:
            raise SquashError(
                "this design was calibrated on floats, or its model fixes their range, so it refuses integer "
                "pixels; give floats, or compile it with pixels and their --scale, --mean and --std"
            )
        return images.dtype.kind != "f"


def choose_coding(
    model: FloatModel,
    sample: Sample | None,
    scale: float | None,
    mean: float | Sequence[float],
    std: float | Sequence[float],
    input_bits: int | None,
) -> tuple[InputCoding, list[str]]:
    """The coding, and notes on it."""
    if input_bits not in (None, PIXEL.width):
        raise SquashError(f"inputs have {PIXEL.width} bits, not {input_bits}")
    channels, scale = model.input_shape[2], 1 if scale is None else scale
    scales = _per_channel("scale", scale, channels)
    means, stds = _per_channel("mean", mean, channels), _per_channel("std", std, channels)
    if not (scales.all() and stds.all()):
        raise SquashError("scale and std must not be zero")
    is_scaled = bool((scales != 1).any() or means.any() or (stds != 1).any())
    grid = _input_grid(model)
    if sample and sample.is_float:
        step, origin = grid or _observed_grid(sample, one_step=model.is_quantised)
        notes = ["Floats are already scaled, so scale, mean and std are not used."] * is_scaled
    elif grid and not sample and not is_scaled and np.abs(grid[0]).max() < 1 / 2:
        (step, origin), notes = grid, []  # unscaled pixels would saturate the model's own input codes
    else:
        pixels = {"scale": scales.tolist(), "mean": means.tolist(), "std": stds.tolist()}
        return InputCoding((scales / stds).tolist(), (-means / stds).tolist(), pixels), []
    ends = np.array([origin, origin + PIXEL.max * step])
    notes.append(
        f"The design takes floats from {ends.min():.4g} to {ends.max():.4g}, which the host makes bytes."
    )
    return InputCoding(step.tolist(), origin.tolist(), None), notes


def _per_channel(name: str, given: float | Sequence[float], channels: int) -> np.ndarray:
    values = np.ravel(np.asarray(given, np.float64))
    if len(values) not in (1, channels):
        raise SquashError(f"{name} has {len(values)} values, but the model's input has {channels} channel(s)")
    if not np.isfinite(values).all():
        raise SquashError(f"{name} must be finite")
    return np.resize(values, channels)


def _input_grid(model: FloatModel) -> tuple[np.ndarray, np.ndarray] | None:
    """The step and origin of the bytes to which the model itself quantises its input, if it does."""
    ahead = grid_ahead(Meaning.of(np.ones(model.input_shape[2])), model.chain.ops)
    if not ahead:
        return None
    meaning, codes = ahead
    if codes.high - codes.low > PIXEL.max or not meaning.scale.all():
        return None
    return 1 / meaning.scale, (codes.low - meaning.offset) / meaning.scale


def _observed_grid(sample: Sample, one_step: bool) -> tuple[np.ndarray, np.ndarray]:
    low, high = sample.low, sample.high
    if one_step or sample.images[..., 0].size < _CHANNEL_VALUES or (low == high).any():
        low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
    if (low == high).any():
        low, high = np.minimum(low, 0), np.maximum(high, low == 0)
    span = (high - low).max()
    if PIXEL.max / 2 < span <= PIXEL.max and (sample.images == np.rint(sample.images)).all():
        # Pixels in a float array stay exact.
        return np.ones_like(low), np.where((low >= 0) & (high <= PIXEL.max), 0, low)
    return (high - low) / PIXEL.max, low
