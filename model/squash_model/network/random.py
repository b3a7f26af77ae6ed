"""Seeded small networks with awkward geometry and formats, for testing whatever consumes a network."""

from collections.abc import Sequence
from math import gcd

import numpy as np

from .. import units
from ..fixed import ARITHMETIC_BITS, PIXEL, Format
from ..graph import Graph, Map, Node, Op, Window
from ..ops.activation import Activation
from ..ops.add import Add
from ..ops.argmax import ArgMax
from ..ops.concat import Concat
from ..ops.conv import Conv
from ..ops.crop import Crop
from ..ops.depth_to_space import DepthToSpace
from ..ops.lookup import Lookup
from ..ops.mul import Mul
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from ..ops.reshape import Reshape
from ..ops.resize import Resize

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
    network = Graph(source, tuple(draw.nodes), 2.0 ** -draw.number(0, 8), draw.number(-2, 2) / 4)
    network.check()
    return network


def random_graph(
    rng: np.random.Generator, *, depth: int = 2, max_size: int = 7, max_channels: int = 4, max_bits: int = 6
) -> Graph:
    """A legal network whose branches nest up to `depth` deep, and may cross. They meet in every way."""
    rows, columns, channels = (int(size) for size in rng.integers(1, [max_size + 1, max_size + 1, 4]))
    source = Map(rows, columns, channels, Format(max_bits, signed=bool(rng.integers(2))))
    draw = _Branches(rng, source, 4, max_bits, max_channels)
    if draw.chance(0.5):
        draw.layer(0)
    for _ in range(draw.number(1, 2)):
        draw.branches(depth, stride=draw.number(1, 2))
    network = Graph(source, tuple(draw.nodes))
    network.check()
    return network


def random_convolution(rng: np.random.Generator) -> Graph:
    """One Conv, which is often grouped, depthwise or dilated."""
    draw = _small_draw(rng, (1, 2, 4, 6))
    groups = draw.groups(draw.map.channels)
    draw.conv(groups * draw.number(1, 2), window=draw.window(dilated=True), groups=groups)
    return Graph(draw.maps[0], tuple(draw.nodes))


def random_move(rng: np.random.Generator) -> Graph:
    """One operator that only moves or picks values."""
    draw = _small_draw(rng, (1, 2, 4, 6, 12))
    draw.move()
    return Graph(draw.maps[0], tuple(draw.nodes))


def _small_draw(rng: np.random.Generator, channels: Sequence[int]) -> _Draw:
    rows, columns, width = (int(size) for size in rng.integers([1, 1, 2], [8, 8, 6]))
    return _Draw(
        rng, Map(rows, columns, int(rng.choice(channels)), Format(width, bool(rng.integers(2)))), 3, 5
    )


class _Draw:
    """Appends random nodes to the current value, and follows some random frames through them."""

    def __init__(self, rng: np.random.Generator, source: Map, max_kernel: int, max_bits: int) -> None:
        self.rng, self.max_kernel, self.max_bits = rng, max_kernel, max_bits
        self.nodes: list[Node] = []
        self.value, self.maps, self.frames = 0, [source], [random_codes(rng, source, 16)]

    @property
    def map(self) -> Map:
        return self.maps[self.value]

    @property
    def codes(self) -> np.ndarray:
        return self.frames[self.value]

    def number(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def conv(self, outputs: int, dense: bool = False, window: Window | None = None, groups: int = 1) -> None:
        window = window or (Window(self.map.shape[:2]) if dense else self.window())
        codes = Format(self.number(2, self.max_bits), signed=True)
        shape = (outputs, *window.kernel, self.map.channels // groups)
        weights = self.rng.integers(codes.min, codes.max + 1, shape)
        if self.chance(0.3):
            weights *= self.rng.random(shape) < 0.5
        weights[0, window.pads[0] // window.dilation[0], window.pads[1] // window.dilation[1], 0] = (
            self.rng.choice([codes.min, codes.max])
        )
        self._append(Conv(self._name("conv"), weights, window, self._pad_value(), groups=groups))

    def groups(self, *counts: int) -> int:
        """A number that divides all the counts."""
        common = gcd(*counts)
        return int(self.rng.choice([n for n in range(1, common + 1) if common % n == 0]))

    def move(self) -> None:
        rows, columns, channels, _ = self.map
        name, kind = self._name("move"), self.rng.choice(["resize", "shuffle", "crop", "reshape", "argmax"])
        if kind == "resize":
            self._append(Resize(name, (self.number(1, 3), self.number(1, 3))))
        elif kind == "shuffle":
            high = self.groups(channels)
            self._append(DepthToSpace(name, (high, self.groups(channels // high))))
        elif kind == "crop":
            top, left = self.number(0, rows - 1), self.number(0, columns - 1)
            bottom, right = self.number(0, rows - 1 - top), self.number(0, columns - 1 - left)
            self._append(Crop(name, (top, left, bottom, right)))
        elif kind == "reshape":
            channels = self.groups(self.map.size)
            rows = self.groups(self.map.size // channels)
            self._append(Reshape(name, rows, self.map.size // channels // rows, channels))
        else:
            self._append(ArgMax(name, last=self.chance(0.5)))

    def pool(self, window: Window | None = None) -> None:
        window = window or (Window(self.map.shape[:2]) if self.chance(0.1) else self.window())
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

    def window(self, dilated: bool = False) -> Window:
        kernel, stride, before, after = [], [], [], []
        dilation = (self.number(1, 3), self.number(1, 3)) if dilated else (1, 1)
        for size, spacing in zip(self.map.shape[:2], dilation, strict=True):
            kernel.append(self.number(1, min(self.max_kernel, size + 2)))
            length = (kernel[-1] - 1) * spacing + 1
            pads = [self.number(0, length - 1) for _ in range(2)] if self.chance(0.6) else [0, 0]
            pads[self.number(0, 1)] += max(0, length - size - sum(pads))
            stride.append(1 if self.chance(0.6) else self.number(2, min(length + 1, 4)))
            before.append(pads[0])
            after.append(pads[1])
        return Window(
            (kernel[0], kernel[1]),
            (stride[0], stride[1]),
            (before[0], before[1], after[0], after[1]),
            dilation,
        )

    def _pad_value(self) -> np.ndarray:
        if self.chance(0.3):
            return np.zeros(self.map.channels, np.int64)
        return self.rng.integers(self.codes.min(), self.codes.max() + 1, self.map.channels)

    def _name(self, kind: str) -> str:
        return f"{kind}{len(self.nodes)}"

    def _append(self, op: Op, *inputs: int) -> None:
        inputs = inputs or (self.value,)
        sources = [self.maps[value] for value in inputs]
        self.frames.append(op.kernel(*sources)(*(self.frames[value] for value in inputs)).astype(np.int64))
        self.maps.append(op.output(*sources))
        self.nodes.append(Node(op, inputs))
        self.value = len(self.nodes)


class _Branches(_Draw):
    """Each method but `branches` with a stride keeps the rows and columns, and ends on narrow codes."""

    def __init__(
        self, rng: np.random.Generator, source: Map, max_kernel: int, max_bits: int, max_channels: int
    ) -> None:
        super().__init__(rng, source, max_kernel, max_bits)
        self.max_channels = max_channels

    def branches(self, depth: int, stride: int = 1) -> None:
        start, kind = self.value, self.rng.choice(["pair", "pair", "concat", "excite", "cross"])
        if kind == "excite":
            self.pool(Window(self.map.shape[:2]))
            self.layer(depth - 1, self.maps[start].channels)
            self._pair(start, self.value)
        elif kind == "cross":  # with any earlier value, perhaps one inside another branch
            self.layer(depth - 1)
            alike = [v for v, each in enumerate(self.maps) if each.shape[:2] == self.map.shape[:2]]
            self._append(Concat(self._name("concat")), self.value, int(self.rng.choice(alike)))
        elif kind == "concat":
            ends = [self._branch(start, depth, stride, None) for _ in range(self.number(2, 3))]
            self._append(Concat(self._name("concat")), *ends)
        else:
            self._pair(*(self._branch(start, depth, stride, self.maps[start].channels) for _ in range(2)))
        self._narrow()

    def layer(self, depth: int, channels: int | None = None) -> None:
        kind = self.rng.choice(["branches" if depth > 0 else "conv", "conv", "pad", "pool", "lookup", "move"])
        if kind == "branches":
            self.branches(depth)
        elif kind == "pool":
            self.pool(self._same(1))
        elif kind == "move":
            self._there_and_back()
        elif kind == "lookup":
            shape = (self.map.channels,) if self.chance(0.5) else ()
            table = self.rng.integers(-self.number(0, 1) * 20, 20, (*shape, 1 << self.map.format.width))
            self._append(Lookup(self._name("lookup"), table))
        else:
            window, outputs = (
                self._same(1, dilated=self.chance(0.3)),
                channels or self.number(1, self.max_channels),
            )
            if kind == "pad" and any(window.pads):
                self._append(Pad(self._name("pad"), window.pads, self._pad_value()))
                window = Window(window.kernel, dilation=window.dilation)
            self.conv(outputs, window=window, groups=self.groups(outputs, self.map.channels))
        self._narrow()
        if channels and channels != self.map.channels:
            self.conv(channels, window=Window((1, 1)))
            self._narrow()

    def _there_and_back(self) -> None:
        """Another shape and back, or half the size and back, as in a U-Net."""
        rows, columns, channels, _ = self.map
        if self.chance(0.3):
            self._append(Reshape(self._name("reshape"), 1, rows, columns * channels))
            self.conv(columns * channels, window=Window((1, 1)), groups=columns)
            self._append(Reshape(self._name("reshape"), rows, columns, channels))
            return
        shuffled = self.chance(0.5)
        self.conv(4 * channels if shuffled else channels, window=self._same(2))
        self._narrow()
        self._append((DepthToSpace if shuffled else Resize)(self._name("enlarge"), (2, 2)))
        if rows % 2 or columns % 2:
            self._append(Crop(self._name("crop"), (rows % 2, 0, 0, columns % 2)))

    def _branch(self, start: int, depth: int, stride: int, channels: int | None) -> int:
        self.value = start
        if stride > 1:
            self.conv(self.map.channels, window=self._same(stride))
            self._narrow()
        for _ in range(self.number(0, 2)):
            self.layer(depth - 1, channels)
        return self.value

    def _pair(self, *values: int) -> None:
        first, second = (int(n) for n in self.rng.choice([1, 1, -1, 4, -8, 3, -11, 45], 2))
        add = Add(self._name("add"), (first, second))
        op = add if self.chance(0.6) else Mul(self._name("mul"), (first - 1, second - 1))
        self._append(op, *(int(value) for value in self.rng.permutation(values)))

    def _narrow(self) -> None:
        if self.map.format.width > self.max_bits:
            self.requantise(Format(self.number(3, self.max_bits), signed=self.chance(0.5)))

    def _same(self, stride: int, dilated: bool = False) -> Window:
        """Its positions are the map's, divided by `stride`, however its padding is shared."""
        kernel = self.number(1, self.max_kernel), self.number(1, self.max_kernel)
        dilation = (self.number(1, 3), self.number(1, 3)) if dilated else (1, 1)
        high, wide = Window(kernel, dilation=dilation).extent
        top, left = self.number(0, high - 1), self.number(0, wide - 1)
        return Window(kernel, (stride, stride), (top, left, high - 1 - top, wide - 1 - left), dilation)
