"""A layer cut into passes, each with as many groups of lanes as there is room for the weights of."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from . import constants
from .commands import GROUP_FRACTION, Command
from .layers import Layer, Part, Unfit
from .size import Size

_DRAIN_CLOCKS = 28  # of the pipeline, beside those that depend on the lanes


@dataclass(frozen=True, eq=False)
class Pass:
    layer: Layer
    part: Part
    groups: range
    weights: bytes
    entries: bytes
    pad: bytes  # the pixel that padding reads as, if there is any

    @property
    def _terms(self) -> int:
        """Lanes that make one byte."""
        return prod(constants.lane_shape(self.layer)[2:])

    @property
    def counts(self) -> dict[Command, int]:
        sums = self.layer.sums
        return {
            Command.WORDS: 1 if sums.depthwise else sums.sources[0].storage.pixel_rows,
            Command.TAP_COLUMNS: sums.window.kernel[1],
            Command.TAP_ROWS: sums.window.kernel[0] * len(sums.sources),
            Command.GROUPS: len(self.groups),
            Command.COLUMNS: len(self.part.columns),
            Command.ROWS: len(self.part.rows),
        }

    def clocks(self, size: Size) -> int:
        words, tap_columns, tap_rows, *outer = self.counts.values()
        writes = size.lanes / 4 / self._terms if size.single_port else 0
        steps, drain = words * tap_columns * tap_rows, _DRAIN_CLOCKS + size.lanes + size.lanes.bit_length()
        return round(steps + (prod(outer) - 1) * max(steps + writes, size.lanes)) + drain

    def registers(self, starts: list[int], pad_at: int, size: Size) -> dict[Command, int]:
        """With each buffer and the pad's pixel at these rows."""
        layer, sums, scaling = self.layer, self.layer.sums, self.part.scaling
        source, window = sums.sources[0].storage, sums.window
        pixel, line = source.pixel_rows, source.pixel_rows * source.columns
        group_step = GROUP_FRACTION // _groups_per_row(layer) if sums.depthwise else 0
        channel = self.groups.start * group_step // GROUP_FRACTION
        pass_words = len(self.groups) * size.lanes // self._terms // 4
        registers = {name: count - 1 for name, count in self.counts.items()} | {
            Command.SOURCE: starts[sums.sources[0].buffer] + channel,
            Command.PAD: pad_at + channel,
            Command.TOP: (self.part.rows.start * window.stride[0] - window.pads[0]) * line,
            Command.LEFT: (self.part.columns.start * window.stride[1] - window.pads[1]) * pixel,
            Command.BOTTOM: (source.rows - 1) * line,
            Command.RIGHT: line - pixel,
            Command.TAP_COLUMN_STEP: window.dilation[1] * pixel,
            Command.TAP_ROW_STEP: window.dilation[0] * line,
            Command.GROUP_STEP: group_step,
            Command.COLUMN_STEP: window.stride[1] * pixel,
            Command.ROW_STEP: window.stride[0] * line,
            Command.TARGET_STEP: layer.result.storage.pixel_rows * size.lanes // 4 - pass_words + 1,
            Command.HIGH: scaling.high - scaling.low,
            Command.PIVOT: constants.pivot(scaling) - scaling.low,
            Command.MODE: constants.mode(layer),
        }
        if len(sums.sources) == 2:  # The second is a tap of its own, at any distance.
            first, second = (starts[each.buffer] for each in sums.sources)
            registers |= {Command.TAP_ROW_STEP: second - first, Command.BOTTOM: -1}
        return registers

    def target(self, starts: list[int]) -> int:
        """The word at which its first result goes."""
        result = self.layer.result.storage
        pixel = self.part.rows.start * result.columns + self.part.columns.start
        row = starts[self.layer.result.buffer] + pixel * result.pixel_rows
        return (row * result.lanes + self.groups.start * result.lanes // self._terms) // 4


def _groups_per_row(layer: Layer) -> int:
    """Of a depthwise layer: the groups that read the same row of a pixel."""
    return layer.result.storage.width * len(layer.sums.sources)


def passes(layer: Layer, size: Size) -> Iterator[Pass]:
    weights, pad = constants.weight_rows(layer), _pad(layer, size)
    _, _, sources, width = constants.lane_shape(layer)
    # A pass writes whole words, and a depthwise one starts at a row.
    least = max(4 * sources * width // size.lanes, _groups_per_row(layer) if layer.sums.depthwise else 1)
    if least * weights.shape[1] > size.weight_rows:
        needed, most = (rows * size.lanes // least for rows in (least * weights.shape[1], size.weight_rows))
        raise Unfit(f"each output takes the room of {needed:,} weights, and the most is {most:,}")
    if least * size.lanes > size.entries:
        raise Unfit(f"it needs {least * size.lanes} entries of constants at once, and has {size.entries}")
    most = min(size.weight_rows // weights.shape[1], size.entries // size.lanes, size.longest_loop)
    most -= most % least
    entries = {scaling: constants.entries(layer, scaling) for scaling in {p.scaling for p in layer.parts}}
    for start in range(0, len(weights), most):
        groups = range(start, min(start + most, len(weights)))
        for part in layer.parts:
            data = (each[start : groups.stop].tobytes() for each in (weights, entries[part.scaling]))
            made = Pass(layer, part, groups, next(data), next(data), pad)
            for name, count in made.counts.items():
                if count > size.longest_loop:
                    counted = name.name.lower().replace("_", " ")
                    raise Unfit(f"it has {count:,} {counted}, and the most is {size.longest_loop:,}")
            yield made


def _pad(layer: Layer, size: Size) -> bytes:
    sums, source = layer.sums, layer.sums.sources[0].storage
    if sums.pad is None or not any(sums.window.pads):
        return b""
    top, left, bottom, right = sums.window.pads
    reach = (
        max((top + source.rows + bottom) * source.columns, left + source.columns + right) * source.pixel_rows
    )
    if reach > size.offsets:
        padded, most = reach * size.lanes, size.offsets * size.lanes
        raise Unfit(f"its padded input spans {padded:,} bytes, and the most is {most:,}")
    top_code = source.low + (1 << 8 * source.width) - 1
    if sums.pad.min() < source.low or sums.pad.max() > top_code:
        raise Unfit(f"it pads with a code outside those of its input, {source.low} to {top_code}")
    return source.pack(sums.pad[None]).tobytes()
