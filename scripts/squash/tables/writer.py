"""Tables as the Verilog include files that ship in rtl/."""

import textwrap
from collections.abc import Mapping, Sequence

from squash_model.rtl import Bits
from squash_model.units import shipped
from squash_model.units.pieces import SHAPES_FILE, TABLES_FILE, Table
from squash_model.units.piecewise import Form, Piecewise, Shape

# How a function is told which table: a note on its labels, its arguments, and the label.
_PRECISE = (
    "A label is OUT_FRAC, plus 100 for the derivative.",
    "input integer sq_derivative, input integer sq_out_frac",
    "100 * sq_derivative + sq_out_frac",
)
_SHIPPED = ("sq_shipped.vh explains the labels.", "input integer sq_label", "sq_label")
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
            _PRECISE,
            "sq_precise_shape",
            40,
            "{ZONES, PIECE_W, TERMS, GUARD, SLOPE_W} of sq_precise_pieces",
            shapes,
        ),
        TABLES_FILE: _function(
            _PRECISE, "sq_precise_table", widest, "{values, slopes}, each with word 0 lowest", contents
        ),
    }


def shipped_files(units: Mapping[int, Piecewise]) -> dict[str, str]:
    """The same for sq_shipped."""
    shapes, contents, widest = [], [], 0
    for label, unit in sorted(units.items()):
        shapes.append(f"{label}: sq_shipped_shape = 144'h{bytes(unit.sizes.values()).hex('_')};")
        number, width = 0, 0
        for bits in unit.tables.values():
            number, width = number | bits.value << width, width + bits.width
        bits = Bits(number, width + -width % 4)
        contents.append(f"{label}: sq_shipped_table[{bits.width - 1}:0] = {{\n{_lines(bits)}\n}};")
        widest = max(widest, bits.width)
    names = ", ".join([*Form._fields, *Shape._fields, "zones", "piece_w"]).upper()
    sizes = textwrap.fill(f"{{{names}}} of sq_piecewise", 100, subsequent_indent="// ")
    tables = "{BEND_TABLE, SLOPE_TABLE, VALUE_TABLE, ZONE_TABLE} of sq_piecewise"
    return {
        shipped.SHAPES_FILE: _function(_SHIPPED, "sq_shipped_shape", 144, sizes, shapes),
        shipped.TABLES_FILE: _function(_SHIPPED, "sq_shipped_table", widest, tables, contents),
    }


def _lines(bits: Bits) -> str:
    digits = f"{bits.value:0{bits.width // 4}x}"
    return ",\n".join(f"  {4 * len(line)}'h{line}" for line in textwrap.wrap(digits, _LINE_DIGITS))


def _function(key: tuple[str, str, str], name: str, width: int, meaning: str, cases: list[str]) -> str:
    note, arguments, label = key
    body = textwrap.indent("\n".join([*cases, "default: ;"]), " " * 6)
    return (
        f"// Data written by `squash tables`. Do not edit.\n// {note}\n\n"
        f"// {meaning}, or 0 where there is no table.\n"
        f"function [{width - 1}:0] {name}({arguments});\n"
        f"  begin\n    {name} = 0;\n"
        f"    case ({label})\n{body}\n    endcase\n  end\n"
        "endfunction\n"
    )
