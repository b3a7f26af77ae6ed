"""The CRI paper's search for its depths."""

from typing import Literal

import numpy as np
from scipy.optimize import minimize_scalar

from . import paper, truth

Measure = Literal["max", "average"]

_MODELS = {
    "cri_sigmoid": (paper.cri_sigmoid, truth.sigmoid),
    "cri_derivative": (paper.cri_derivative, truth.sigmoid_derivative),
}
_X = np.linspace(-8, 0, 16_001)  # The errors are symmetric.
_SCAN = np.linspace(0, 0.5, 51)


def errors(function: str, q: int, depth: float | None = None) -> np.ndarray:
    """Absolute errors at `depth` (for the derivative, depth b), by default the paper's."""
    model, true = _MODELS[function]
    return np.abs(model(_X, q, depth) - true(_X))


def product_rule_errors(q: int) -> np.ndarray:
    """Those of g(1 - g) as the derivative, with g the CRI sigmoid: the method that the paper rejects."""
    g = paper.cri_sigmoid(_X, q)
    return np.abs(g * (1 - g) - truth.sigmoid_derivative(_X))


def best_depth(function: str, q: int, measure: Measure = "max") -> float:
    """The depth with the least max error, as in the paper, or the least average error."""

    def score(depth: float) -> float:
        error = errors(function, q, depth)
        return {"max": error.max(), "average": error.mean()}[measure]

    # A scan first, because the error need not have a single dip.
    rough, step = min(_SCAN, key=score), _SCAN[1]
    return float(minimize_scalar(score, bounds=(rough - step, rough + step), options={"xatol": 1e-7}).x)
