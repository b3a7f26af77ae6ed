"""Each layer's formats, error and saturation, so that a loss of accuracy can be traced."""

from typing import Any

import numpy as np

from ..fixed import Format
from ..graph import Map
from ..ops.conv import Conv
from .meaning import Meaning

_COMPARED_VALUES = 1 << 21


class Report:
    """A layer runs from one Conv or dense layer up to the next. Without images, measured figures are None.

    weight_error is the layer's own: the RMS error that its weights add to its sums, over the sums' RMS.
    error and max_error compare its output with the float model's, so they include the earlier layers'.
    saturation is the share of its values that its codes cannot reach, other than by the model's own clipping.
    """

    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []
        self.notes: list[str] = []

    def begin(self, stage: Conv, source: Map, weight_error: float | None) -> None:
        output = stage.output(source)
        self.rows.append(
            {
                "layer": stage.name,
                "shape": "x".join(map(str, output.shape)),
                "input_bits": source.format.width,
                "weight_bits": Format.holding(stage.weights.min(), stage.weights.max(), signed=True).width,
                "sum_bits": output.format.width,
                "output_bits": None,
                "weight_error": _short(weight_error),
                "error": None,
                "max_error": None,
                "saturation": None if weight_error is None else 0.0,
            }
        )

    def saturated(self, beyond: np.ndarray) -> None:
        if self.rows:
            self.rows[-1]["saturation"] = _short(max(self.rows[-1]["saturation"], beyond.mean()))

    def end(self, output: Map) -> None:
        if self.rows:
            self.rows[-1]["output_bits"] = output.format.width

    def compare(self, meaning: Meaning, codes: np.ndarray, truth: np.ndarray) -> None:
        if self.rows:
            count = max(1, _COMPARED_VALUES // truth[0].size)
            error = meaning.value(codes[:count]) - truth[:count]
            self.rows[-1]["error"] = _short(relative(error, truth[:count]))
            self.rows[-1]["max_error"] = _short(np.abs(error).max())


def relative(error: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.square(error).mean() / (np.square(truth, dtype=np.float64).mean() or 1)))


def _short(value: float | None) -> float | None:
    """Three figures, which also hides the last bits in which machines differ."""
    return None if value is None else float(f"{value:.3g}")
