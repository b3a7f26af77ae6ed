"""A whole program: what the host loads once, and the commands in it that run each frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import SquashError
from ..graph import Graph
from .commands import ANSWER_CLOCKS, Assembler, Command, Memory, sealed
from .entries import ENTRY_WORDS
from .frames import Frames
from .layers import Layer, Unfit
from .lowering import lower
from .passes import Pass, passes
from .placement import place
from .size import Size


@dataclass(frozen=True)
class Program:
    image: bytes  # what the host sends after a reset
    frames: Frames
    clocks: int  # an estimate, from a frame's last byte in to its answer's first byte out
    memory: dict[str, int]  # the bytes of the main memory that each use takes
    layers: list[dict[str, Any]]  # a row of the report for each

    @property
    def clocks_per_frame(self) -> int:
        """An estimate, with the bytes in and out."""
        return self.clocks + self.frames.source.size + self.frames.result.size // 4 * ANSWER_CLOCKS + 16


class _Bank:
    """The memory for weights or for constants. If all the passes' blocks fit it, the host loads them once.

    Otherwise they lie among the commands, and each is copied in before its pass.
    """

    def __init__(
        self, memory: Memory, rows: int, row_bytes: int, blocks: Iterable[bytes], setup: Assembler
    ) -> None:
        self._memory, self._held = memory, b""
        self._rows: dict[bytes, int] = {}
        distinct = dict.fromkeys(blocks)
        if 0 < sum(map(len, distinct)) <= rows * row_bytes:
            setup.copy(memory, 0, b"".join(distinct))
            row = 0
            for block in distinct:
                self._rows[block], row = row, row + len(block) // row_bytes

    def row_of(self, block: bytes, code: Assembler) -> int:
        if not self._rows and block != self._held:
            code.copy(self._memory, 0, block)
            self._held = block
        return self._rows.get(block, 0)


def compile_program(network: Graph, size: Size) -> Program:
    """Raises a SquashError, with the numbers, for a network that this overlay cannot run."""
    layers, output, frames = lower(network, size)
    sweeps = {layer: _passes(layer, size) for layer in layers}
    every = [each for own in sweeps.values() for each in own]
    setup, code, words = Assembler(), Assembler(), size.lanes // 4
    weights = _Bank(Memory.WEIGHTS, size.weight_rows, size.lanes**2, (each.weights for each in every), setup)
    constants = _Bank(
        Memory.CONSTANTS, size.entries, 4 * ENTRY_WORDS, (each.entries for each in every), setup
    )

    top, pads = size.rows, {b"": 0}
    for pad in dict.fromkeys(each.pad for each in every if each.pad):
        pads[pad] = top = top - len(pad) // size.lanes
        setup.copy(Memory.MAIN, top * words, pad)
    swept_once = [layer for layer in layers if len(sweeps[layer]) == 1]
    starts = [top + start for start in place(layers, frames.source, output.buffer, swept_once)]

    code.do(Command.RECEIVE, starts[0] * words, frames.source.size // 4)
    rows, table = [], b""
    for layer, own in sweeps.items():
        before = len(code.code)
        if layer.table is not None and table != (new := bytes((layer.table - layer.table.min()).tolist())):
            code.copy(Memory.TABLE, 0, table := new)
        for each in own:
            code.set({Command.WEIGHTS: weights.row_of(each.weights, code)})
            code.set({Command.CONSTANTS: constants.row_of(each.entries, code)})
            code.set(each.registers(starts, pads[each.pad], size))
            code.do(Command.RUN, each.target(starts))
        rows.append(_row(layer, own, len(code.code) - before, size))
    code.do(Command.ANSWER, starts[output.buffer] * words, frames.result.size // 4)

    memory = {"program": len(code.code), "maps": (size.rows - min(starts)) * size.lanes}
    if sum(memory.values()) > size.memory:
        raise SquashError(
            f"the network needs {sum(memory.values()):,} bytes of the overlay's main memory, which has "
            f"{size.memory:,}: {memory['maps']:,} for its maps, and {memory['program']:,} for its program. "
            f"The program holds the weights, {sum(len(each.weights) for each in every):,} bytes, "
            f"unless they all fit their own memory of {size.weight_rows * size.lanes**2:,}"
        )
    clocks = sum(row["clocks"] for row in rows) + 10
    if 2 * clocks >> size.patience_w:
        raise SquashError(f"a frame takes {clocks:,} clocks, and the most is {1 << size.patience_w - 1:,}")
    setup.copy(Memory.MAIN, 0, bytes(code.code))
    return Program(sealed(bytes(setup.code), size), frames, clocks, memory, rows)


def _passes(layer: Layer, size: Size) -> list[Pass]:
    try:
        return list(passes(layer, size))
    except Unfit as error:
        raise SquashError(f"the overlay cannot run node {layer.sums.name!r}: {error}") from None


def _row(layer: Layer, own: list[Pass], program_bytes: int, size: Size) -> dict[str, Any]:
    result = layer.result.storage
    return {
        "stage": layer.sums.name,
        "output": f"{result.rows} x {result.columns} x {result.channels}",
        "passes": len(own),
        "program_bytes": program_bytes,
        "clocks": program_bytes // 4 + sum(each.clocks(size) for each in own),
    }
