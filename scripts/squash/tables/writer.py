"""Tables as the two Verilog include files that ship in rtl/."""

import textwrap
from collections.abc import Sequence

from squash_model.rtl import Bits
from squash_model.units.pieces import SHAPES_FILE, TABLES_FILE, Table

_NOTICE = (
    "// Data written by `squash tables`. Do not edit.\n// A label is OUT_FRAC, plus 100 for the derivative.\n"
)
_ARGUMENTS = "(input integer sq_derivative, input integer sq_out_frac)"
_LINE_DIGITS = 96


def files(tables: Sequence[Table]) -> dict[str, str]:
    """The text of each file, by its name."""
    shapes, contents = [], []
    for table in sorted(tables, key=lambda table: table.curve):
        sizes = ", ".join(f"8'd{size}" for size in table.shape)
        shapes.append(f"{table.curve.key}: sq_precise_shape = {{{sizes}}};  // seed {table.seed}")
        bits = table.bits()
        contents.append(f"{table.curve.key}: sq_precise_table[{bits.width - 1}:0] = {{\n{_lines(bits)}\n}};")
    widest = max(table.bits().width for table in tables)
    return {
        SHAPES_FILE: _function(
            "sq_precise_shape", 40, "{ZONES, PIECE_W, TERMS, GUARD, SLOPE_W} of sq_precise_pieces", shapes
        ),
        TABLES_FILE: _function(
            "sq_precise_table", widest, "{values, slopes}, each with word 0 lowest", contents
        ),
    }


def _lines(bits: Bits) -> str:
    digits = f"{bits.value:0{bits.width // 4}x}"
    return ",\n".join(f"  {4 * len(line)}'h{line}" for line in textwrap.wrap(digits, _LINE_DIGITS))


def _function(name: str, width: int, meaning: str, cases: list[str]) -> str:
    body = textwrap.indent("\n".join([*cases, "default: ;"]), " " * 6)
    return (
        f"{_NOTICE}\n// {meaning}, or 0 where there is no table.\n"
        f"function [{width - 1}:0] {name}{_ARGUMENTS};\n"
        f"  begin\n    {name} = 0;\n"
        f"    case (100 * sq_derivative + sq_out_frac)\n{body}\n    endcase\n  end\n"
        "endfunction\n"
    )
