"""What a model computes, as a chain of floating-point operations on [rows, columns, channels] maps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..graph import Pads, Window


@dataclass(frozen=True, eq=False)
class Tap:
    """An ONNX tensor that holds a map, where onnxruntime can show its true value."""

    tensor: str
    places: np.ndarray  # for each of one image's values in the tensor, its flat place in the map
    shape: tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Linear:
    """A convolution or a dense layer, without its bias. Its padding is zeros, and may exceed its kernel."""

    name: str
    weights: np.ndarray  # [outputs, kernel rows, kernel columns, channels]
    window: Window
    source: Tap
    steps: np.ndarray | None = None  # of weights that are already quantised [outputs]


@dataclass(frozen=True, eq=False)
class Affine:
    """x * scale + shift, for each channel."""

    name: str
    scale: np.ndarray
    shift: np.ndarray


@dataclass(frozen=True)
class Clip:
    """A ReLU has no upper limit."""

    name: str
    low: float
    high: float


@dataclass(frozen=True)
class Round:
    """The nearest integer in low..high: what remains of a QuantizeLinear once its scaling is an Affine."""

    name: str
    low: int
    high: int
    ties_to_even: bool  # an odd zero point sends them to odd integers instead


@dataclass(frozen=True)
class Function:
    name: str
    function: Literal["tanh", "sigmoid", "shift_tanh"]


@dataclass(frozen=True)
class Pooling:
    """The maximum or the mean of each window's cells that lie inside the map."""

    name: str
    kind: Literal["max", "average"]
    window: Window


@dataclass(frozen=True, eq=False)
class Padding:
    name: str
    pads: Pads
    value: float
    source: Tap


Op = Linear | Affine | Clip | Round | Function | Pooling | Padding


@dataclass(frozen=True)
class Softmax:
    """The last operation of a classifier, which the host applies."""

    axes: tuple[int, ...]  # of the map
    log: bool
