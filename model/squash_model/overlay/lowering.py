"""From an integer graph to the overlay's layers. A value is stored only when a later node has to read it."""

from dataclasses import dataclass, replace
from functools import singledispatchmethod
from itertools import count, groupby

import numpy as np

from ..errors import SquashError
from ..graph import Graph, Map, Op, Window
from ..ops.activation import Activation
from ..ops.add import Add
from ..ops.conv import Conv
from ..ops.lookup import Lookup
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from ..ops.reshape import Reshape
from .frames import Fold, Frames, Storage
from .layers import Layer, Part, Stored, Sums, Unfit
from .size import Size


@dataclass(frozen=True, eq=False)
class _Scaled:
    """A layer that is not yet stored, and so can still take a table."""

    sums: Sums
    parts: list[Part]
    table: np.ndarray | None = None

    @property
    def limits(self) -> tuple[int, int]:
        if self.table is None:
            return int(self.parts[0].scaling.low), int(self.parts[0].scaling.high)
        return int(self.table.min()), int(self.table.max())


@dataclass(frozen=True, eq=False)
class _Pooled:
    """A max pool of wide codes. It waits for rising nodes to narrow them, as the overlay compares bytes."""

    pool: Pool
    inner: _Value


type _Value = Stored | Sums | _Scaled | _Pooled


def lower(network: Graph, size: Size) -> tuple[list[Layer], Stored, Frames]:
    """The layers in order, the map that holds the output, and the two ends. The input is buffer 0."""
    lowering = _Lowering(network, size)
    return lowering.layers, lowering.output, lowering.frames


class _Lowering:
    def __init__(self, network: Graph, size: Size) -> None:
        self.size = size
        self.layers: list[Layer] = []
        ops, maps = list(network.ops), network.maps
        first = 0  # The host does a reshape at either end.
        while first < len(ops) and isinstance(ops[first], Reshape) and network.readers[first] == [first + 1]:
            first += 1
        last = len(ops)
        while last > first and isinstance(ops[last - 1], Reshape):
            last = network.nodes[last - 1].inputs[0]

        codes = maps[first].format
        source, fold = self._storage(maps[first].shape, codes.min, codes.max), None
        if network.readers[first] == [first + 1] and isinstance(conv := ops[first], Conv):
            ops[first], source, fold = self._folded(conv, source)
        values: dict[int, _Value] = {first: Stored(source, 0)}
        ranges = [np.tile([[codes.min], [codes.max]], maps[0].channels)]
        name = "input"
        try:
            for result, node in enumerate(network.nodes[:last], 1):
                name, sources = node.op.name, network.sources(node)
                ranges.append(node.op.range([ranges[value] for value in node.inputs], *sources))
                if result > first:
                    self._source, self._range = sources[0], ranges[result]
                    made = self._node(ops[result - 1], *(values[value] for value in node.inputs))
                    is_shared = len(network.readers[result]) > 1 and not isinstance(made, _Pooled)
                    values[result] = self._stored(made) if is_shared and _span(made) >> 16 == 0 else made
            self.output = self._stored(values[last], widest=4)
        except Unfit as error:
            raise SquashError(f"the overlay cannot run node {name!r}: {error}") from None
        self.frames = Frames(list(maps[first].shape), fold, source, self.output.storage)

    def _storage(self, shape: tuple[int, int, int], low: int, high: int, narrowest: int = 1) -> Storage:
        width = next(n for n in (1, 2, 4, 8) if n >= narrowest and (high - low) >> 8 * n == 0)
        rows, columns, channels = map(int, shape)
        return Storage(rows, columns, channels, low, high, self.size.lanes, width)

    def _folded(self, conv: Conv, source: Storage) -> tuple[Conv, Storage, Fold | None]:
        """The first layer's fastest form: as it is, or with a stride or a kernel of columns in a pixel."""
        window = conv.window
        (rows, columns), stride = window.kernel, window.stride[1]
        forms: list[tuple[Conv, Storage, Fold | None]] = [(conv, source, None)]
        positions = window.positions(Map(source.rows, source.columns, source.channels))[1]
        for together in (stride, columns) if conv.groups == window.dilation[1] == 1 else ():
            taps = -(-columns // together)
            fold = Fold(together, stride, positions + taps - 1, window.pads[1], conv.pad_value.tolist())
            weights = np.pad(conv.weights, [(0, 0), (0, 0), (0, taps * together - columns), (0, 0)])
            pads = (window.pads[0], 0, window.pads[2], 0)
            folded = replace(
                conv,
                weights=weights.reshape(len(weights), rows, taps, -1),
                window=Window((rows, taps), (window.stride[0], 1), pads, window.dilation),
                pad_value=np.tile(conv.pad_value, together),
            )
            storage = replace(source, columns=fold.count, channels=together * source.channels)
            if storage.size <= max(source.size, self.size.memory // 4):
                forms.append((folded, storage, fold))
        return min(forms, key=lambda form: (form[0].window.kernel[1] * form[1].pixel_rows, form[1].size))

    def _stored(self, value: _Value, narrowest: int = 1, widest: int = 2) -> Stored:
        """The value in the main memory, with so many bytes a code."""
        if isinstance(value, Stored) and value.storage.width >= narrowest:
            return value
        if isinstance(value, _Pooled):
            raise Unfit(f"it reads a max pool of {_span(value).bit_length()}-bit codes, and the most is 8")
        scaled = _scaled(value)
        shape = (*scaled.sums.positions, scaled.sums.channels)
        storage = self._storage(shape, *scaled.limits, narrowest if scaled.table is None else 1)
        if storage.width > widest:
            raise Unfit(f"it needs codes of {_span(scaled).bit_length()} bits, and the most is {8 * widest}")
        self.layers.append(
            Layer(scaled.sums, scaled.parts, scaled.table, Stored(storage, len(self.layers) + 1))
        )
        return self._stored(self.layers[-1].result, narrowest)

    @singledispatchmethod
    def _node(self, op: Op, *inputs: _Value) -> _Value:
        raise Unfit(
            f"it is a {type(op).__name__}, and the overlay has convolutions, dense layers, pools, pads, "
            "sums of two maps and table activations"
        )

    @_node.register
    def _conv(self, op: Conv, x: _Value) -> _Value:
        low, high = int(op.weights.min()), int(op.weights.max())
        if low < -128 or high > 127:
            raise Unfit(f"its weights run from {low} to {high}, and must fit 8 bits")
        source, weights = self._stored(x), op.weights
        outputs, channels = len(weights), source.storage.channels
        depthwise = op.groups == outputs == channels
        if not depthwise:  # Other groups become one, with zeros between them.
            own = (
                np.arange(outputs)[:, None] * op.groups // outputs
                == np.arange(channels) * op.groups // channels
            )
            weights = np.tile(weights, op.groups) * own[:, None, None]
        return Sums(op.name, (source,), self._range, op.window, weights, depthwise, op.pad_value)

    @_node.register
    def _pad(self, op: Pad, x: _Value) -> _Value:
        return Sums(op.name, (self._stored(x),), self._range, Window((1, 1), pads=op.pads), pad=op.value)

    @_node.register
    def _add(self, op: Add, a: _Value, b: _Value) -> _Value:
        width = 1 if max(_span(a), _span(b)) < 256 else 2
        first = self._stored(a, width)
        second = first if b is a else self._stored(b, width)
        if first.storage.memory_rows != second.storage.memory_rows:
            raise Unfit("it adds one pixel to a whole map")
        return Sums(op.name, (first, second), self._range, factors=op.weights)

    @_node.register
    def _pool(self, op: Pool, x: _Value) -> _Value:
        if op.kind == "max":
            return self._max_pool(op, x)
        source = self._stored(x)
        low, span, channels = source.storage.low, _span(source), source.storage.channels
        sums = Sums(op.name, (source,), self._range, op.window, pad=np.full(channels, low))
        if op.kind == "total":
            return replace(sums, bias=-op.cells * self._source.format.min)
        ends = np.tile([[0], [op.cells * span]], channels)
        return _mean(op, replace(sums, ends=ends, bias=-op.cells * low))

    def _max_pool(self, op: Pool, x: _Value) -> _Value:
        if _span(x) > 255 or isinstance(x, _Pooled):
            return _Pooled(op, x)
        source = self._stored(x)
        copy = _copy(source)
        return replace(copy, name=op.name, window=op.window, pad=copy.ends[0], maximum=True)

    @_node.register
    def _requantise(self, op: Requantise, x: _Value) -> _Value:
        if isinstance(x, _Pooled):
            if op.multiplier.min() < 0:
                raise Unfit(f"it negates a max pool of {_span(x).bit_length()}-bit codes, and the most is 8")
            return self._max_pool(x.pool, self._requantise(op, x.inner))
        sums = x if isinstance(x, Sums) else replace(_copy(self._stored(x)), name=op.name)
        return _whole(sums, op)

    @_node.register
    def _function(self, op: Lookup | Activation, x: _Value) -> _Value:
        inner = x
        while isinstance(inner, _Pooled):
            inner = inner.inner
        scaled = _scaled(inner)
        low, high = scaled.limits
        if high - low >= self.size.table:
            raise Unfit(f"its table has {high - low + 1:,} entries, and the most is {self.size.table:,}")
        codes = np.arange(low, high + 1) if scaled.table is None else scaled.table
        line = self._source._replace(rows=1, columns=len(codes))
        tables = op.kernel(line)(np.repeat(codes[None, None, :, None], line.channels, 3))[0, 0].astype(
            np.int64
        )
        if (tables != tables[:, :1]).any():
            raise Unfit(f"it has a table for each of {line.channels} channels, and a layer has one table")
        table = tables[:, 0]
        if np.ptp(table) > 255:
            raise Unfit(f"its table's entries have {int(np.ptp(table)).bit_length()} bits, and the most is 8")
        if isinstance(x, _Pooled):
            if (np.diff(table[np.argsort(codes)]) < 0).any():
                raise Unfit(f"it reads a max pool of {_span(x).bit_length()}-bit codes, and the most is 8")
            return self._max_pool(x.pool, self._function(op, x.inner))
        return replace(scaled, table=table)

    @_node.register
    def _reshape(self, op: Reshape, x: _Value) -> _Value:
        source = self._stored(x)
        old, lanes = source.storage.channels, self.size.lanes
        if old != op.channels and (old % lanes or op.channels % lanes):
            raise Unfit(f"it turns {old} channels into {op.channels}, which must be multiples of {lanes}")
        storage = replace(source.storage, rows=op.rows, columns=op.columns, channels=op.channels)
        return Stored(storage, source.buffer)


def _copy(source: Stored) -> Sums:
    storage = source.storage
    return Sums("copy", (source,), np.tile([[storage.low], [storage.high]], storage.channels))


def _whole(sums: Sums, scaling: Requantise) -> _Scaled:
    rows, columns = sums.positions
    return _Scaled(sums, [Part(range(rows), range(columns), scaling)])


def _scaled(value: Stored | Sums | _Scaled) -> _Scaled:
    """The same codes, as a layer's output."""
    if isinstance(value, _Scaled):
        return value
    sums = value if isinstance(value, Sums) else _copy(value)
    ones = np.ones(sums.channels, np.int64)
    same = Requantise(sums.name, ones, 0 * ones, 0, int(sums.ends.min()), int(sums.ends.max()))
    return _whole(sums, same)


def _span(value: _Value) -> int:
    """Its greatest code less its least."""
    if isinstance(value, _Pooled):
        return _span(value.inner)
    low, high = _scaled(value).limits
    return high - low


def _mean(op: Pool, sums: Sums) -> _Scaled:
    """A mean divides by the cells inside the map, so windows that overhang it have scalings of their own."""
    source = sums.sources[0].storage
    inside = []
    for axis, size in enumerate((source.rows, source.columns)):
        starts = np.arange(sums.positions[axis]) * op.window.stride[axis] - op.window.pads[axis]
        inside.append(np.minimum(starts + op.window.kernel[axis], size) - np.maximum(starts, 0))
    cells = np.outer(*inside)
    scalings = {int(n): _division(op, int(n), source) for n in np.unique(cells)}
    if len(scalings) == 1:
        return _whole(sums, scalings[int(cells[0, 0])])
    parts: dict[int, list[Part]] = {n: [] for n in scalings}
    for row, line in enumerate(cells.tolist()):
        for n, run in groupby(range(len(line)), line.__getitem__):
            columns = list(run)
            parts[n].append(Part(range(row, row + 1), range(columns[0], columns[-1] + 1), scalings[n]))
    return _Scaled(sums, [part for same in parts.values() for part in same])


def _division(op: Pool, cells: int, source: Storage) -> Requantise:
    """The mean, from the sum of codes less `low`.

    The true quotient plus a half is a multiple of 1 / (2 x cells), so a smaller excess changes no floor.
    """
    largest, gain = cells * (source.high - source.low), 1 << op.extra_bits
    shift = next(s for s in count(1) if 2 * largest * (-(gain << s) % cells) < 1 << s)
    ones = np.ones(source.channels, np.int64)
    offset = (2 * source.low * gain + 1) << (shift - 1)
    limits = source.low * gain, source.high * gain
    return Requantise(op.name, -(-(gain << shift) // cells) * ones, offset * ones, shift, *limits)
