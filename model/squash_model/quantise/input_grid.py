"""Chooses the input's codes: the integers as they come, the model's own codes, or steps across a range."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import SquashError
from ..fixed import PIXEL, Format
from ..model import Model
from .calibration import Sample
from .coding import USUAL_SCALINGS, InputCoding, scaling_grid
from .encoding import Encoding, is_whole

WIDEST_INPUT = 16
_MANY_VALUES = 4096  # of one channel, whose range then needs no headroom
_ALIKE = 3  # Columns may share a step if their whole range is at most this many times the narrowest one's.

Scaling = dict[str, list[float]]


def choose_coding(
    model: Model,
    sample: Sample | None,
    scale: float | None,
    mean: float | Sequence[float],
    std: float | Sequence[float],
    input_bits: int | None,
) -> tuple[InputCoding, list[str]]:
    """The coding, and notes on it."""
    if input_bits is not None:
        if not (isinstance(input_bits, int | np.integer) and 2 <= input_bits <= WIDEST_INPUT):
            raise SquashError(f"input bits must be a whole number from 2 to {WIDEST_INPUT}, not {input_bits}")
        input_bits = int(input_bits)
    channels = model.input_shape[2]
    scaling = stated_scaling(channels, scale, mean, std)
    own = _own_codes(model)
    has_floats = bool(sample and sample.is_float)
    if not scaling and own and model.integer_input and input_bits in (None, own.bits):
        return _as_in_the_file(own), ["Integer inputs are the model's own codes."]
    if not scaling and own and _are_bytes(own):
        scaling = stated_scaling(channels, 1, 0, 1)
    if not scaling and not own and model.is_quantised and not has_floats:
        scaling = stated_scaling(channels, 1, 0, 1)  # Its first weights were quantised for raw pixels.
    if not scaling and sample and not has_floats:
        raise SquashError(
            "the calibration inputs are integers, and the model does not say what they mean. Give the "
            f"scaling that it was trained with: {USUAL_SCALINGS}"
        )

    if scaling and not has_floats and (codes := _raw_format(model, sample, input_bits)):
        step, origin = scaling_grid(scaling)
        return InputCoding(step.tolist(), origin.tolist(), scaling, codes.width, codes.signed), []
    if own:
        if input_bits and input_bits < own.bits:
            raise SquashError(
                f"the model quantises its input to {own.bits} bits, so {input_bits} are too few"
            )
        coding = replace(own, pixels=scaling, bits=input_bits or max(own.bits, PIXEL.width))
        return coding, [f"The host rounds inputs to the model's own {own.bits}-bit codes."]
    if sample and has_floats and model.is_exact:
        coding = _fine_coding(sample, scaling, input_bits)
    else:
        bits = input_bits or (PIXEL.width if has_floats else WIDEST_INPUT)
        step, origin = _observed_grid(model, sample, scaling, Format(bits, signed=False))
        coding = InputCoding(step.tolist(), origin.tolist(), scaling, bits)
    low, high = coding.span()
    return coding, [f"The host rounds inputs from {low:.4g} to {high:.4g} to {coding.bits}-bit codes."]


def stated_scaling(
    channels: int, scale: float | None, mean: float | Sequence[float], std: float | Sequence[float]
) -> Scaling | None:
    means, stds = _per_channel("mean", mean, channels), _per_channel("std", std, channels)
    if scale is None:
        if not means.any() and (stds == 1).all():
            return None
        if max(np.abs(means).max(), np.abs(stds).max()) <= 1:  # Larger ones are plainly in raw units.
            raise SquashError(f"a mean or std of at most 1 needs its scale: {USUAL_SCALINGS}")
        scale = 1
    scales = _per_channel("scale", scale, channels)
    if not (scales.all() and stds.all()):
        raise SquashError("scale and std must not be zero")
    return {"scale": scales.tolist(), "mean": means.tolist(), "std": stds.tolist()}


def _per_channel(name: str, given: float | Sequence[float], channels: int) -> np.ndarray:
    values = np.ravel(np.asarray(given, np.float64))
    if len(values) not in (1, channels):
        raise SquashError(f"{name} has {len(values)} values, but the model's input has {channels} channel(s)")
    if not np.isfinite(values).all():
        raise SquashError(f"{name} must be finite")
    return np.resize(values, channels)


def _own_codes(model: Model) -> InputCoding | None:
    """The codes to which the model itself quantises its input, counted from the lowest, if it does."""
    ahead = Encoding.linear(np.ones(model.input_shape[2])).at_rounding(model.graph.following(0))
    if not ahead:
        return None
    encoding, codes = ahead
    bits = Format.holding(0, codes.high - codes.low).width
    if bits > WIDEST_INPUT or not encoding.scale.all():
        return None
    step, origin = 1 / encoding.scale, (codes.low - encoding.offset) / encoding.scale
    return InputCoding(step.tolist(), origin.tolist(), None, bits, False, codes.mode, codes.low, bits)


def _as_in_the_file(own: InputCoding) -> InputCoding:
    """The model's codes with their own sign, which integer inputs then are."""
    origin = np.array(own.origin) - own.first_code * np.array(own.step)
    scaling = {"scale": own.step, "mean": (-origin).tolist(), "std": [1.0] * len(origin)}
    return replace(own, origin=origin.tolist(), pixels=scaling, signed=own.first_code < 0, first_code=0)


def _are_bytes(own: InputCoding) -> bool:
    """Whether the codes stand for 0, 1, 2 and so on up to 255, so that a byte can mean only itself."""
    return own.bits == PIXEL.width and set(own.step) == {1} and set(own.origin) == {0}


def _raw_format(model: Model, sample: Sample | None, bits: int | None) -> Format | None:
    """The format in which the integers can go in as they are, if there is one that suits them."""
    if not sample:
        codes = Format(bits or PIXEL.width, signed=False)
        return codes if codes.width >= PIXEL.width else None
    dtype, low, high = sample.images.dtype, sample.low.min(), sample.high.max()
    if dtype == np.int8:
        candidates = [Format(bits or 8, signed=True)]
    elif low >= 0 and high <= PIXEL.max and (bits or 0) <= PIXEL.width:
        candidates = [Format(bits or PIXEL.width, signed=False)]
    elif _are_alike(*_ranges(model, sample)):
        prefers_signed = dtype.kind == "i"
        candidates = [Format(bits or WIDEST_INPUT, signed) for signed in (prefers_signed, not prefers_signed)]
    else:
        candidates = []
    return next((codes for codes in candidates if codes.min <= low and high <= codes.max), None)


def _ranges(model: Model, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each part of the input that can have a step of its own: a column, or else a channel."""
    rows, columns, _ = model.input_shape
    if rows * columns > 1 and model.starts_dense and not _is_picture(sample):
        return sample.low.astype(np.float64), sample.high.astype(np.float64)
    return sample.low.min((0, 1)).astype(np.float64), sample.high.max((0, 1)).astype(np.float64)


def _are_alike(low: np.ndarray, high: np.ndarray) -> bool:
    spans = high - low
    return bool(high.max() - low.min() <= _ALIKE * spans.min(initial=np.inf, where=spans > 0))


def _is_picture(sample: Sample) -> bool:
    """Whether the values are scaled bytes. A picture's corners may vary little, yet have no finer units."""
    low, span = float(sample.low.min()), float(sample.high.max()) - float(sample.low.min())
    spans = sample.high.astype(np.float64) - sample.low
    if len(spans) == 1 or not span or np.median(spans[spans > 0] if spans.any() else 0) < span / 2:
        return False
    levels = (sample.images[:64] - low) * (PIXEL.max / span)
    return bool(np.abs(levels - np.rint(levels)).max() < 0.01)


def _fine_coding(sample: Sample, scaling: Scaling | None, bits: int | None) -> InputCoding:
    """For a model whose layers are exact, codes that lose as little as they can: bytes, or fixed point."""
    low, high = float(sample.low.min()), float(sample.high.max())
    channels, codes = sample.images.shape[-1], Format(bits or WIDEST_INPUT, signed=False)
    are_fractions_of_255 = low >= 0 and high <= 1 and is_whole(sample.images[:64] * PIXEL.max)
    if codes.width >= PIXEL.width and (are_fractions_of_255 or _is_picture(sample)):
        step, origin = (1 / PIXEL.max, 0.0) if are_fractions_of_255 else ((high - low) / PIXEL.max, low)
        return InputCoding([step] * channels, [origin] * channels, scaling, bits or PIXEL.width)
    step = 2.0 ** math.ceil(math.log2((high - low or abs(high) or 1) / (codes.max - 1)))
    origin = step * round(((low + high) / step - codes.max) / 2)
    origin = max(origin, 0.0) if low >= 0 else origin
    return InputCoding([step] * channels, [origin] * channels, scaling, codes.width)


def _observed_grid(
    model: Model, sample: Sample | None, scaling: Scaling | None, codes: Format
) -> tuple[np.ndarray, np.ndarray]:
    """The step and origin that spread the codes over the inputs' range."""
    channels = model.input_shape[2]
    if not sample:
        low, high = np.zeros(channels), np.full(channels, PIXEL.max)
    else:
        low, high = _ranges(model, sample)
        values = sample.count * sample.low.size // low.size
        is_few = values < _MANY_VALUES or low.ndim > 1
        if model.is_quantised or (low == high).all() or (is_few and _are_alike(low, high)):
            low, high = np.full(channels, low.min()), np.full(channels, high.max())
            if (low == high).any():
                low, high = np.minimum(low, 0), np.maximum(high, low == 0)
        else:
            low, high = _widened(low, high, 5 / math.sqrt(values) if is_few else 0)
        spans = high - low
        is_whole = (sample.images == np.rint(sample.images)).all()
        if is_whole and codes.max / 2 < spans.max() <= codes.max and _are_alike(low, high):
            low = np.where((low >= 0) & (high <= codes.max), 0, np.ceil(low))  # Whole numbers stay exact.
            high = low + codes.max
    step, origin = (high - low) / codes.max, low
    if scaling and not (sample and sample.is_float):
        gain, shift = scaling_grid(scaling)
        return step * gain, origin * gain + shift
    return step, origin


def _widened(low: np.ndarray, high: np.ndarray, headroom: float) -> tuple[np.ndarray, np.ndarray]:
    """Ranges with room for values that the sample missed, though not on the other side of zero."""
    spans = high - low
    room = np.where(spans > 0, spans * headroom, spans[spans > 0].min())
    return (
        np.where(low >= 0, np.maximum(low - room, 0), low - room),
        np.where((high <= 0) & (low < 0), np.minimum(high + room, 0), high + room),
    )
