"""The true functions in floating point, accurate at any input, and the user's own."""

import math
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SquashError

Curve = Callable[[np.ndarray], np.ndarray]


def sigmoid(x: np.ndarray) -> np.ndarray:
    tail = np.exp(-np.abs(x))
    return np.where(x < 0, tail, 1) / (1 + tail)


def sigmoid_derivative(x: np.ndarray) -> np.ndarray:
    tail = np.exp(-np.abs(x))
    return tail / (1 + tail) ** 2


def erf(x: np.ndarray) -> np.ndarray:
    from scipy import special  # Slow to load.

    return special.erf(x)


def softplus(x: np.ndarray) -> np.ndarray:
    return np.logaddexp(x, 0)


def elu(x: np.ndarray, alpha: float = 1) -> np.ndarray:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0))


def hard_sigmoid(x: np.ndarray) -> np.ndarray:
    return np.clip(x / 6 + 1 / 2, 0, 1)


def gelu(x: np.ndarray) -> np.ndarray:
    return x * (1 + erf(x / math.sqrt(2))) / 2


def gelu_tanh(x: np.ndarray) -> np.ndarray:
    cubic = x + 0.044715 * x**3
    return x * sigmoid(math.sqrt(8 / math.pi) * cubic)


# Where frameworks differ, the constants are PyTorch's defaults.
FUNCTIONS: dict[str, Curve] = {
    "sigmoid": sigmoid,
    "sigmoid_derivative": sigmoid_derivative,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": gelu,
    "gelu_tanh": gelu_tanh,
    "silu": lambda x: x * sigmoid(x),
    "softplus": softplus,
    "mish": lambda x: x * np.tanh(softplus(x)),
    "elu": elu,
    "selu": lambda x: 1.0507009873554805 * elu(x, 1.6732632423543772),
    "hard_sigmoid": hard_sigmoid,
    "hard_swish": lambda x: x * hard_sigmoid(x),
    "hard_tanh": lambda x: np.clip(x, -1, 1),
    "leaky_relu": lambda x: np.maximum(x, x / 100),
    "relu6": lambda x: np.clip(x, 0, 6),
    "softsign": lambda x: x / (1 + np.abs(x)),
    "log_sigmoid": lambda x: -softplus(-x),
    "erf": erf,
    "exp": np.exp,
    "exp2": np.exp2,
    "log": np.log,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "reciprocal": lambda x: 1 / x,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
}


@dataclass(frozen=True)
class Truth:
    """A function that a user named. A call gives one float for each input, or an error that says why not."""

    name: str
    function: Curve

    def __call__(self, x: ArrayLike) -> np.ndarray:
        x = np.array(x, np.float64)  # a copy, which the function may overwrite
        try:
            with np.errstate(all="ignore"):
                y = np.asarray(self.function(x))
        except Exception as error:
            raise SquashError(
                f"{self.name} failed on a numpy array: {type(error).__name__}: {error}"
            ) from error
        if y.shape != x.shape or y.dtype.kind not in "biuf":
            raise SquashError(
                f"{self.name} must give a real number for each input, "
                f"but gave {y.dtype} of shape {y.shape} for shape {x.shape}"
            )
        return y.astype(np.float64, copy=False)

    def finite(self, x: ArrayLike) -> np.ndarray:
        """The same, but it refuses a NaN or an infinity."""
        y = self(x)
        if len(bad := np.flatnonzero(~np.isfinite(y))):
            first = f"{y.flat[bad[0]]} at x = {np.ravel(x)[bad[0]]:.10g}"
            raise SquashError(
                f"{self.name} is not finite on {len(bad):,} of {y.size:,} inputs: it is {first}"
            )
        return y


def find(function: str | Curve) -> Truth:
    """The function that FUNCTION names: one of `FUNCTIONS`, FILE.py:NAME, or a Python callable."""
    if callable(function):
        return Truth(getattr(function, "__name__", "function"), function)
    file, colon, name = function.rpartition(":")
    if colon:
        return Truth(name, _load(Path(file), name))
    name = plain_name(name)
    if name not in FUNCTIONS:
        raise SquashError(
            f"no function is named {function!r}: give FILE.py:NAME, or one of {', '.join(FUNCTIONS)}"
        )
    return Truth(name, FUNCTIONS[name])


def plain_name(name: str) -> str:
    """A built-in name as it is spelt here, from such as sq_gelu or Hard-Swish."""
    return name.lower().replace("-", "_").removeprefix("sq_")


def _load(file: Path, name: str) -> Curve:
    if not file.is_file():
        raise SquashError(f"{file}: no such file")
    folder = str(file.resolve().parent)
    sys.path.insert(0, folder)  # It may import its neighbours, as it would if it were run.
    try:
        names = runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise SquashError(f"{file} failed to load: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)
    if not callable(names.get(name)):
        raise SquashError(f"{file} has no function named {name!r}")
    return names[name]
