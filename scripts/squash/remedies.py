"""What would make a design accurate enough. Each remedy is tried before it is named."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from squash_model.errors import SquashError
from squash_model.model import Model
from squash_model.quantise import DEFAULT_BITS, Quantised, quantise

from .accuracy import model_accuracy
from .marks import Marks

Settings = dict[str, Any]  # keyword arguments of quantise


def advise(
    model: Model,
    quantised: Quantised,
    settings: Settings,
    marks: Marks,
    calibration: np.ndarray,
    images: np.ndarray,
    labels: np.ndarray | None = None,
    *,
    may_recalibrate: bool = False,
) -> str:
    """The smallest change to the design's `settings` with which it meets the marks on `images`."""
    before = marks.relative_error(model_accuracy(model, quantised, images))

    def outcome(changes: Settings) -> float | None:
        try:
            trial = model_accuracy(model, quantise(model, [calibration], **settings | changes), images)
        except SquashError:  # Such a design cannot be made.
            return None
        error = marks.relative_error(trial)
        return error if error <= before / 2 and not marks.missed(trial, labels) else None

    for changes in _changes(model, quantised, settings, may_recalibrate):
        if (error := outcome(changes)) is not None:
            return f"{_describe(changes)} would help: in a trial the error fell to {100 * error:.2g}%"
    return "No trial with up to 16 bits met the mark: the layers' errors in the report show where it is lost"


def _changes(
    model: Model, quantised: Quantised, settings: Settings, may_recalibrate: bool
) -> Iterator[Settings]:
    if may_recalibrate:
        yield {}
    if settings.get("activation"):
        yield {"activation": None}
    bits = settings.get("bits") or DEFAULT_BITS
    widths = [{"bits": width} for width in (6, 8, 12, 16) if width > bits and not model.is_quantised]
    yield from widths
    widest: Settings = widths[-1] if widths else {}
    if quantised.coding.bits < 16:
        yield {"input_bits": 16}
        widest = widest | {"input_bits": 16}
    if settings.get("activation"):
        widest = widest | {"activation": None}
    if len(widest) > 1:
        yield widest


def _describe(changes: Settings) -> str:
    if not changes:
        return "Calibrating on inputs like these"
    words = [
        f"--{name.replace('_', '-')} {value}" if value else f"no --{name}" for name, value in changes.items()
    ]
    return f"Compiling with {' and '.join(words)}"
