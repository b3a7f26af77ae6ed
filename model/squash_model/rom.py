"""Tables for `sq_rom`. A small one is a parameter. A large one is a module of `case` items."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from .errors import SquashError
from .rtl import MAX_TABLE_BITS, Bits, Parameters, literal, module_file, pack_lanes

INLINE_WORDS = 256  # the most that sq_table makes a ROM of
BLOCK_WORDS = 512  # in the shallowest block RAM of most families
_MOST_ROW_BITS = 16  # so that a simulator has few runs to choose from
_COLUMN_WORDS = 64  # of block RAM, which are worth about one input of the columns' multiplexer
_RUN_BITS = 6  # of the address, within one run of case items


@dataclass(frozen=True)
class Rom(Bits):
    """A generated table's number, which is sq_rom's ROM, and the table as that module describes it."""

    rows: np.ndarray = field(compare=False, repr=False)  # [rows, bytes], little-endian
    row_bits: int
    style: str

    @property
    def module(self) -> str:
        return f"sq_rom_{self.value:016x}"


@dataclass(frozen=True)
class Roms(Bits):
    """The numbers of several generated tables, side by side."""

    parts: tuple[Rom, ...]


def shape(depth: int, width: int, block_words: int = BLOCK_WORDS) -> tuple[int, int]:
    """The rows and columns of words that a table is kept in, for block RAMs at least `block_words` deep."""
    whole = 1 << (depth - 1).bit_length()
    if depth <= block_words:
        return whole, 1
    shapes = [(1 << bits, -(-depth >> bits)) for bits in range(_MOST_ROW_BITS, -1, -1)]
    fitting = [
        (rows, columns)
        for rows, columns in shapes
        if block_words <= rows <= whole and columns * width <= MAX_TABLE_BITS
    ]
    if not fitting:
        raise SquashError(f"a table of {depth:,} words of {width:,} bits is too large to write")
    return min(fitting, key=lambda each: each[1] * (each[0] + _COLUMN_WORDS))


def parameter(
    name: str, words: np.ndarray, code_width: int, style: str = "auto", block_words: int = BLOCK_WORDS
) -> dict[str, Bits]:
    """The parameter `name`, or else `name`_ROM, for a table [words, codes in a word]."""
    depth, codes = words.shape
    width = codes * code_width
    if depth == 1 or (depth <= INLINE_WORDS and width << (depth - 1).bit_length() <= MAX_TABLE_BITS):
        return {name: Bits.pack(words, code_width)}
    return {f"{name}_ROM": _generated(words, code_width, style, block_words)}


def side_by_side(name: str, tables: np.ndarray, code_width: int) -> dict[str, Bits]:
    """Likewise for several tables [tables, words, codes in a word], the first lowest in either parameter."""
    if tables.shape[1] <= INLINE_WORDS and tables.size * code_width <= MAX_TABLE_BITS:
        return {name: Bits.pack(tables, code_width)}
    parts = tuple(_generated(words, code_width, "auto", BLOCK_WORDS) for words in tables)
    numbers = sum(part.value << 64 * index for index, part in enumerate(parts))
    return {f"{name}_ROM": Roms(numbers, 64 * len(parts), parts)}


def _generated(words: np.ndarray, code_width: int, style: str, block_words: int) -> Rom:
    depth, codes = words.shape
    width = codes * code_width
    rows, columns = shape(depth, width, block_words)
    by_column = np.pad(words, ((0, rows * columns - depth), (0, 0))).reshape(columns, rows, codes)
    packed = pack_lanes(by_column.swapaxes(0, 1).reshape(rows, -1)[:depth], code_width)
    digest = hashlib.sha256(f"{depth} {width} {style}".encode() + packed.tobytes()).digest()
    number = int.from_bytes(digest[:7], "big") << 8 | rows.bit_length() - 1
    return Rom(number, 64, packed, columns * width, style)


def files(instances: Iterable[Parameters]) -> dict[str, str]:
    """By file name, the modules that instances with these parameters need beside the library's."""
    values = [each for given in instances for each in given.values()]
    values += [part for each in values if isinstance(each, Roms) for part in each.parts]
    roms = {each.module: each for each in values if isinstance(each, Rom)}
    if not roms:
        return {}
    choices = "".join(
        f"    {literal(rom)}: begin : g_{index} {module} rows (.address(address), .word(word)); end\n"
        for index, (module, rom) in enumerate(roms.items())
    )
    chooser = f"""\
module sq_generated_rom #(
    parameter [63:0] ROM = 0,
    parameter integer ROW_W = 1,
    parameter integer WIDTH = 1
) (
    input  wire [ROW_W-1:0] address,
    output wire [WIDTH-1:0] word
);
  generate case (ROM)
{choices}    default: begin : g_none sq_error_ROM_is_not_among_the_generated_tables error (); end
  endcase endgenerate
endmodule
"""
    texts = {f"{module}.v": _table(rom) for module, rom in roms.items()}
    return texts | {"sq_generated_rom.v": module_file("Gives each sq_rom its table.", chooser)}


def _table(rom: Rom) -> str:
    address_bits, bits = rom.value & 0xFF, rom.row_bits
    run_bits = min(_RUN_BITS, address_bits - 1)
    unknown = f"default: word = {{{bits}{{1'bx}}}};"
    lines = []
    for address, row in enumerate(rom.rows):
        run, place = divmod(address, 1 << run_bits)
        if run and not place:
            label = f"{address_bits - run_bits}'d{run}"
            lines.append(f"`ifdef SQ_IN_RUNS\n{unknown} endcase {label}: case (address)\n`endif")
        word = Bits(int.from_bytes(row.tobytes(), "little"), bits)
        lines.append(f"{address_bits}'d{address}: word = {literal(word)};")
    items = "\n".join(lines)
    text = f"""\
// These simulators try a case's items in turn, so they get the same items in short runs.
`ifdef VERILATOR
`define SQ_IN_RUNS
`elsif __ICARUS__
`define SQ_IN_RUNS
`endif

// verilator lint_off WIDTHCONCAT
// verilator coverage_off
module {rom.module} (
    input wire [{address_bits - 1}:0] address,
    (* rom_style = "{rom.style}" *) output reg [{bits - 1}:0] word
);
always @*
`ifdef SQ_IN_RUNS
case (address[{address_bits - 1}:{run_bits}]) {address_bits - run_bits}'d0:
`endif
(* rom_style = "{rom.style}" *) case (address)
{items}
{unknown}
endcase
`ifdef SQ_IN_RUNS
{unknown} endcase
`undef SQ_IN_RUNS
`endif
endmodule
// verilator coverage_on
// verilator lint_on WIDTHCONCAT
"""
    return module_file("A table for sq_rom.", text)
