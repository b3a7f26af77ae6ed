"""Seeded small networks with awkward geometry and formats, for testing whatever consumes a network."""

from collections.abc import Sequence

import numpy as np

from .. import units
from ..fixed import ARITHMETIC_BITS, PIXEL, Format
from ..graph import Graph, Map, Op, Window
from ..ops.activation import Activation
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from .evaluate import evaluate

FUNCTIONS = tuple(name for name, unit in units.FUNCTIONS.items() if unit.monotonic)


def random_codes(rng: np.random.Generator, source: Map, frames: int) -> np.ndarray:
    """Uniform input codes [frames, rows, columns, channels]."""
    return rng.integers(source.format.min, source.format.max, (frames, *source.shape), endpoint=True)


def random_network(
    rng: np.random.Generator,
    *,
    layers: int | None = None,
    max_size: int = 11,
    max_channels: int = 6,
    max_kernel: int = 4,
    max_bits: int = 8,
    input_format: Format | None = PIXEL,
    functions: Sequence[str] = FUNCTIONS,
) -> Graph:
    """A legal network of `layers` Convs (1 to 3 by default), with other stages of every kind around them.

    Each Requantise is fitted to the values that random_codes produce, so only a few of them saturate.
    An `input_format` of None is drawn at random. Activations are drawn from `functions`, which may be empty.
    """
    rows, columns = (int(size) for size in rng.integers(min(3, max_size), max_size + 1, 2))
    channels = int(rng.integers(1, min(max_channels, 4) + 1))
    codes = input_format or Format(int(rng.integers(2, max_bits + 1)), bool(rng.integers(2)))
    source = Map(rows, columns, channels, codes)
    draw = _Draw(rng, source, max_kernel, max_bits)
    count = layers or draw.number(1, 3)
    if draw.chance(0.1):
        draw.pool()
    for layer in range(1, count + 1):
        if draw.chance(0.2):
            draw.pad()
        draw.conv(draw.number(1, max_channels), dense=draw.chance(0.4 if layer == count else 0.05))
        if draw.chance(0.35):
            draw.pool()
        if layer == count and draw.chance(0.3):
            if draw.chance(0.6):
                draw.requantise(Format(draw.number(max_bits, 32), signed=True))
        elif functions and draw.chance(0.4):
            draw.activation(str(rng.choice(functions)))
        else:
            draw.requantise(Format(draw.number(2, max_bits), signed=draw.chance(0.5)))
        if draw.chance(0.25):
            draw.pool()
    network = Graph.chain(source, tuple(draw.stages), 2.0 ** -draw.number(0, 8), draw.number(-2, 2) / 4)
    network.check()
    return network


class _Draw:
    """Appends random stages, and follows some random frames through them."""

    def __init__(self, rng: np.random.Generator, source: Map, max_kernel: int, max_bits: int) -> None:
        self.rng, self.map, self.max_kernel, self.max_bits = rng, source, max_kernel, max_bits
        self.stages: list[Op] = []
        self.codes = random_codes(rng, source, 16)

    def number(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def conv(self, outputs: int, dense: bool) -> None:
        window = Window(self.map.shape[:2]) if dense else self._window()
        codes = Format(self.number(2, self.max_bits), signed=True)
        shape = (outputs, *window.kernel, self.map.channels)
        weights = self.rng.integers(codes.min, codes.max + 1, shape)
        if self.chance(0.3):
            weights *= self.rng.random(shape) < 0.5
        weights[0, window.pads[0], window.pads[1], 0] = self.rng.choice([codes.min, codes.max])
        self._append(Conv(self._name("conv"), weights, window, self._pad_value()))

    def pool(self) -> None:
        window = Window(self.map.shape[:2]) if self.chance(0.1) else self._window()
        if self.chance(0.5):
            self._append(Pool(self._name("pool"), "max", window))
        else:
            room = min(2, max(0, 16 - self.map.format.width))
            self._append(Pool(self._name("pool"), "average", window, self.number(0, room)))

    def pad(self) -> None:
        pads = [self.number(0, 2) for _ in range(4)]
        pads[self.number(0, 3)] = self.number(1, 3)
        self._append(Pad(self._name("pad"), (pads[0], pads[1], pads[2], pads[3]), self._pad_value()))

    def requantise(self, codes: Format) -> None:
        """Spread two standard deviations either side of each channel's mean over the codes."""
        low = codes.min + (codes.signed and self.chance(0.3))
        values = self.codes.reshape(-1, self.map.channels)
        spread = np.maximum(values.std(0), values.std(0).max() / 8 + 1)
        ratio = (codes.max - low) / (4 * spread) * self.rng.choice([1, 1, 1, -1], len(spread))
        room = ARITHMETIC_BITS - 4 - self.map.format.width
        width = min(self.number(1, 3) if self.chance(0.2) else self.number(5, self.max_bits + 4), room)
        shift = int(np.clip(width - np.ceil(np.log2(np.abs(ratio).max())), 0, 58 - codes.width))
        multiplier = np.rint(ratio * 2.0**shift).clip(-(2.0**room), 2.0**room)
        offset = np.rint((low + codes.max + 1) / 2 * 2.0**shift - multiplier * values.mean(0))
        name = self._name("requantise")
        constants = multiplier.astype(np.int64), offset.astype(np.int64)
        self._append(Requantise(name, *constants, shift, low, codes.max, ties_to_even=0 < shift <= 4))

    def activation(self, function: str) -> None:
        in_frac = self.number(2, min(self.max_bits, 10))
        self.requantise(Format(in_frac + self.number(2, 4), signed=True))
        out_frac = self.number(2, max(2, min(self.max_bits, 12) - 1))
        self._append(Activation(self._name(function), function, in_frac, out_frac, self.number(1, 4)))

    def _window(self) -> Window:
        kernel, stride, before, after = [], [], [], []
        for size in self.map.shape[:2]:
            length = self.number(1, min(self.max_kernel, size + 2))
            pads = [self.number(0, length - 1) for _ in range(2)] if self.chance(0.6) else [0, 0]
            pads[self.number(0, 1)] += max(0, length - size - sum(pads))
            kernel.append(length)
            stride.append(1 if self.chance(0.6) else self.number(2, min(length + 1, 4)))
            before.append(pads[0])
            after.append(pads[1])
        return Window(
            (kernel[0], kernel[1]), (stride[0], stride[1]), (before[0], before[1], after[0], after[1])
        )

    def _pad_value(self) -> np.ndarray:
        if self.chance(0.3):
            return np.zeros(self.map.channels, np.int64)
        return self.rng.integers(self.codes.min(), self.codes.max() + 1, self.map.channels)

    def _name(self, kind: str) -> str:
        return f"{kind}{len(self.stages)}"

    def _append(self, stage: Op) -> None:
        self.codes = evaluate(Graph.chain(self.map, (stage,)), self.codes)
        self.stages.append(stage)
        self.map = stage.output(self.map)
