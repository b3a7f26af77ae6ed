"""The shape of a network: its layers, how they are written as text, and the maps that they make."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from squash_model.errors import SquashError

MAX_SIDE = 1024
MAX_LAYERS = 32
MAX_WEIGHTS = 1 << 24  # in a layer
PIXEL_BITS = 8

Pair = tuple[int, int]  # down, across
Shape = tuple[int, int, int]  # rows, columns, channels

_COUNT = r"([1-9][0-9]{0,7})"
_LAYER = re.compile(rf"{_COUNT}(?:x{_COUNT}(?:s{_COUNT})?(v?)([pg]?))?(?::{_COUNT})?")


@dataclass(frozen=True)
class LayerShape:
    """A convolution and its max pool, or a dense layer. As text, `48x3s2vp:900` has every part."""

    outputs: int
    kernel: int = 0  # 0 for a dense layer
    stride: int = 1
    valid: bool = False  # whether it goes without padding
    pool: str = ""  # "p" for 2x2, or "g" for the whole map
    kept: int | None = None  # weights that are a power of two; the rest are zero. With None, all are -7..7

    @classmethod
    def parse(cls, text: str) -> LayerShape:
        if not (found := _LAYER.fullmatch(text.strip())):
            raise SquashError(f"{text!r} is not a layer such as 120, 32x5p or 48x3s2vp:900")
        outputs, kernel, stride, valid, pool, kept = found.groups("")
        return cls(
            int(outputs), int(kernel or 0), int(stride or 1), bool(valid), pool, int(kept or 0) or None
        )

    def __str__(self) -> str:
        parts = {
            f"x{self.kernel}": self.kernel,
            f"s{self.stride}": self.stride > 1,
            "v": self.valid,
            self.pool: True,
            f":{self.kept}": self.kept,
        }
        return str(self.outputs) + "".join(text for text, applies in parts.items() if applies)


class Geometry(NamedTuple):
    """A layer on the map that it reads."""

    inputs: int  # of each sum
    kernel: Pair
    stride: Pair
    padding: Pair
    positions: Pair  # of the kernel
    pool: Pair
    result: Shape


@dataclass(frozen=True)
class Architecture:
    """The hidden layers, which the classifier follows. Nothing slides along a side of 1, as a signal has."""

    shape: Shape
    layers: tuple[LayerShape, ...]
    input_bits: int = PIXEL_BITS  # that the first layer reads of each pixel

    @classmethod
    def parse(cls, shape: Shape, text: str, input_bits: int = PIXEL_BITS) -> Architecture:
        return cls(shape, tuple(map(LayerShape.parse, text.split(","))), input_bits)

    def __str__(self) -> str:
        return ",".join(map(str, self.layers))

    @property
    def is_picture(self) -> bool:
        return min(self.shape[:2]) > 1

    @cached_property
    def geometry(self) -> list[Geometry]:
        found, source = [], self.shape
        for layer in self.layers:
            found.append(self._place(layer, source))
            source = found[-1].result
        return found

    def _place(self, layer: LayerShape, source: Shape) -> Geometry:
        if not layer.kernel:
            return Geometry(math.prod(source), (1, 1), (1, 1), (0, 0), (1, 1), (1, 1), (1, 1, layer.outputs))
        axes = []
        for side, size in zip(self.shape[:2], source, strict=False):
            kernel, stride, pool = (
                (layer.kernel, layer.stride, 2 if layer.pool else 1) if side > 1 else (1, 1, 1)
            )
            padding = 0 if layer.valid else (kernel - 1) // 2
            positions = (size + 2 * padding - kernel) // stride + 1
            pool = max(positions, 1) if layer.pool == "g" else pool
            if positions < pool:
                raise SquashError(f"{self.shape[0]}x{self.shape[1]} is too small for this network's pools")
            axes.append((kernel, stride, padding, positions, pool))
        kernels, strides, paddings, places, pools = zip(*axes, strict=True)
        result = places[0] // pools[0], places[1] // pools[1], layer.outputs
        return Geometry(math.prod(kernels) * source[2], kernels, strides, paddings, places, pools, result)

    def __post_init__(self) -> None:
        if max(self.shape[:2]) > MAX_SIDE:
            raise SquashError(f"the shape's sides must be at most {MAX_SIDE}")
        if not 1 <= self.input_bits <= PIXEL_BITS:
            raise SquashError(f"input bits must be from 1 to {PIXEL_BITS}")
        kernels = [bool(layer.kernel) for layer in self.layers]
        if len(kernels) > MAX_LAYERS or kernels != sorted(kernels, reverse=True):
            raise SquashError(f"a network has at most {MAX_LAYERS} layers, and its dense ones come last")
        for layer, geometry in zip(self.layers, self.geometry, strict=True):
            weights = layer.outputs * geometry.inputs
            if weights > MAX_WEIGHTS:
                raise SquashError(f"layer {layer} has {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")
            if layer.kept and not layer.outputs <= layer.kept <= weights:
                raise SquashError(f"layer {layer} must keep from {layer.outputs} to {weights} weights")
