"""Each layer's formats, error and saturation, so that a loss of accuracy can be traced."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np


@dataclass(eq=False)
class Layer:
    """From one convolution or dense layer up to the next. Without images, the measured figures are None."""

    name: str
    shape: str
    input_bits: int
    weight_bits: int
    sum_bits: int
    output_bits: int | None = None
    weight_error: float | None = None  # the RMS error that its own weights add to its sums, over their RMS
    error: float | None = None  # the same of its output against the float model's, earlier layers included
    max_error: float | None = None
    saturation: float | None = None  # the share of values beyond its codes, but for the model's own clipping

    def saturates(self, beyond: np.ndarray) -> None:
        self.saturation = max(self.saturation or 0, float(beyond.mean()))

    def row(self) -> dict[str, Any]:
        """Figures have three digits, which also hides the last bits in which machines differ."""
        row = {key: float(f"{x:.3g}") if isinstance(x, float) else x for key, x in asdict(self).items()}
        return {"layer": row.pop("name"), **row}


@dataclass(frozen=True)
class Report:
    layers: list[Layer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def relative(error: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.square(error).mean() / (np.square(truth, dtype=np.float64).mean() or 1)))
