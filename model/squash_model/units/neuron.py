"""The twin of sq_neuron, and the same neuron in floating point."""

from dataclasses import dataclass, fields

import numpy as np

from ..errors import SquashError
from ..fixed import Format
from . import truth, twin

INFER, LEARN, LOAD, READ = range(4)
_UNITS = {"precise": ("sigmoid", "sigmoid_derivative"), "cri": ("cri_sigmoid", "cri_derivative")}


@dataclass(frozen=True)
class Neuron:
    """The parameters of sq_neuron. Weights are arrays of `inputs` codes and then the bias."""

    inputs: int = 16
    in_w: int = 8
    in_frac: int = 7
    weight_w: int = 24
    weight_frac: int = 18
    out_frac: int = 12
    rate_shift: int = 3
    units: str = "precise"
    q: int = 4

    def __post_init__(self) -> None:
        limits = {
            "inputs": (1, 16383),
            "out_frac": (3, 16),
            "weight_w": (self.out_frac + 3, 32),
            "weight_frac": (0, self.weight_w - 2),
            "in_w": (2, min(16, self.weight_w)),
            "in_frac": (0, self.in_w - 1),
            "rate_shift": (0, 16),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise SquashError(
                    f"sq_neuron: {name.upper()} must be {low} to {high}, not {getattr(self, name)}"
                )
        if self.units not in _UNITS:
            raise SquashError(f"sq_neuron: UNITS must be {' or '.join(_UNITS)}, not {self.units!r}")

    @property
    def parameters(self) -> dict[str, int | str]:
        return {field.name.upper(): getattr(self, field.name) for field in fields(self)}

    @property
    def weight(self) -> Format:
        return Format(self.weight_w, signed=True)

    def infer(self, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        """y for input codes [..., inputs]."""
        return self._unit(_UNITS[self.units][0], weights, x)

    def learn(self, weights: np.ndarray, x: np.ndarray, target: int) -> tuple[int, np.ndarray]:
        """y, and the weights after one step of the delta rule."""
        y, slope = (int(self._unit(function, weights, x)) for function in _UNITS[self.units])
        delta = _round((int(target) - y) * slope << self.weight_frac, 2 * self.out_frac + self.rate_shift)
        change = _round(delta * np.append(x, 1 << self.in_frac), self.in_frac)
        return y, np.clip(weights + change, self.weight.min, self.weight.max)

    def _unit(self, function: str, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        total = x @ weights[:-1] + (weights[-1] << self.in_frac)
        width = self.weight_w + self.in_w + self.inputs.bit_length()
        return twin(function, total, width, self.weight_frac + self.in_frac, self.out_frac, self.q)


def _round(value: int | np.ndarray, bits: int) -> int | np.ndarray:
    return (value + (1 << bits >> 1)) >> bits


def train_in_float(x: np.ndarray, targets: np.ndarray, rate: float) -> np.ndarray:
    """The weights and the bias after one pass of the delta rule from zero, with the true sigmoid."""
    weights = np.zeros(x.shape[1] + 1)
    for sample, target in zip(np.pad(x, ((0, 0), (0, 1)), constant_values=1), targets, strict=True):
        total = sample @ weights
        weights += rate * (target - truth.sigmoid(total)) * truth.sigmoid_derivative(total) * sample
    return weights
