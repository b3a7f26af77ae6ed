"""The hand-written Verilog as data: which files a module needs, and how to spell its parameters."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from . import paths
from .errors import SquashError
from .graph import Map, Pads, Window

# IEEE 1364 guarantees vectors of the first size. Vivado stops at the second, and Quartus at the third.
MAX_TABLE_BITS = 1 << 16
MAX_VECTOR_BITS = 1_000_000
MAX_LOOP = 5000
DEFAULT_TOP = "squash_top"

_LITERAL_BITS = 1024  # Every tool limits the length of a single literal.
_NAME = re.compile(r"\bsq_\w+(?:\.vh)?")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Bits:
    """A sized constant of any width."""

    value: int
    width: int

    @classmethod
    def pack(cls, fields: ArrayLike, width: int) -> Bits:
        """Two's-complement fields of `width` bits (64 at most), in C order, the first lowest."""
        flat = np.asarray(fields, np.int64).reshape(1, -1)
        return cls(int.from_bytes(pack_lanes(flat, width).tobytes(), "little"), flat.size * width)


Parameter = int | str | Bits
Parameters = Mapping[str, Parameter]


def pack_lanes(codes: np.ndarray, width: int) -> np.ndarray:
    """Integers [beats, lanes] as little-endian bus words [beats, bytes], lane 0 lowest."""
    raw = np.ascontiguousarray(codes, "<i8")[..., None].view(np.uint8)[..., : -(-width // 8)]
    if width % 8 == 0:
        return raw.reshape(len(codes), -1)
    bits = np.unpackbits(raw, axis=-1, count=width, bitorder="little")
    return np.packbits(bits.reshape(len(codes), -1), axis=-1, bitorder="little")


def unpack_lanes(words: np.ndarray, lanes: int, width: int, signed: bool) -> np.ndarray:
    """The inverse of `pack_lanes`."""
    if width % 8:
        bits = np.unpackbits(words, axis=-1, count=lanes * width, bitorder="little")
        words = np.packbits(bits.reshape(len(words), lanes, width), axis=-1, bitorder="little")
    size = -(-width // 8)
    raw = np.zeros((len(words), lanes, 8), np.uint8)
    raw[..., :size] = words.reshape(len(words), -1)[:, : lanes * size].reshape(len(words), lanes, size)
    codes = raw.view("<i8")[..., 0]
    return (codes << (64 - width)) >> (64 - width) if signed else codes


def literal(value: Parameter) -> str:
    """`value` as a Verilog constant expression. A string stays a string, whatever it holds."""
    if isinstance(value, str):
        text = (chr(c) if 32 <= c < 127 and c not in b'"\\`' else f"\\{c:03o}" for c in value.encode())
        return f'"{"".join(text)}"'
    if not isinstance(value, Bits):
        return str(int(value))
    digits = f"{value.value & ((1 << value.width) - 1):0{-(-value.width // 4)}x}"
    parts = [
        f"{min(_LITERAL_BITS, value.width - low)}'h{digits[-(low + _LITERAL_BITS) // 4 : -low // 4 or None]}"
        for low in range(0, value.width, _LITERAL_BITS)
    ][::-1]
    while len(parts) > 1:  # Nested, because the tools fold a flat concatenation in quadratic time.
        parts = ["{" + ",\n".join(parts[i : i + 8]) + "}" for i in range(0, len(parts), 8)]
    return parts[0]


def parameter_list(parameters: Parameters, indent: str = "    ") -> str:
    """What goes between `#(` and `)` in an instantiation."""
    return ",\n".join(f"{indent}.{name}({literal(value)})" for name, value in parameters.items())


def stream_ports(side: str, nets: str, *more: str) -> str:
    """The connections of an s_axis or m_axis stream to the nets whose names start with `nets`."""
    return ", ".join(f".{side}_axis_t{name}({nets}{name})" for name in ("data", "valid", "ready", *more))


def module_file(comment: str, module: str) -> str:
    """A generated module, between the lines that each of the library's files has."""
    heading = f"// Written by squash. {comment}\n`default_nettype none\n// verilator lint_off TIMESCALEMOD"
    return f"{heading}\n\n{module}\n`default_nettype wire\n"


def pad_parameters(pads: Pads, source: Map) -> dict[str, Parameter]:
    """The size of a map and its padding, as every module that takes them names them."""
    names = ("ROWS", "COLUMNS", "PAD_TOP", "PAD_LEFT", "PAD_BOTTOM", "PAD_RIGHT")
    return dict(zip(names, (source.rows, source.columns, *pads), strict=True))


def window_parameters(window: Window, source: Map) -> dict[str, Parameter]:
    """`pad_parameters`, the kernel, the stride, and any dilation."""
    names = ("KERNEL_ROWS", "KERNEL_COLUMNS", "STRIDE_ROWS", "STRIDE_COLUMNS")
    sizes = dict(zip(names, (*window.kernel, *window.stride), strict=True))
    if window.dilation != (1, 1):
        sizes |= {"DILATION_ROWS": window.dilation[0], "DILATION_COLUMNS": window.dilation[1]}
    return {**pad_parameters(window.pads, source), **sizes}


def library() -> dict[str, Path]:
    """Every file under rtl/: modules by their names, include files by their file names."""
    files = sorted(paths.RTL.rglob("*.v")) + sorted(paths.RTL.rglob("*.vh"))
    return {file.name.removesuffix(".v"): file for file in files}


def sources(*modules: str, used_by: Iterable[str] = ()) -> list[Path]:
    """The .v and .vh files of `modules`, and of all that they or the Verilog texts `used_by` mention."""
    known = library()
    if missing := [name for name in modules if name not in known]:
        raise SquashError(f"no module named {missing[0]} under {paths.RTL}")
    found = set(modules)
    texts = [*used_by, *(known[name].read_text() for name in modules)]
    while texts:
        names = set(_NAME.findall(_COMMENT.sub("", texts.pop())))
        for name in names & known.keys() - found:
            found.add(name)
            texts.append(known[name].read_text())
    return [known[name] for name in sorted(found)]


def standalone(top: str, generated: Mapping[str, str]) -> dict[str, str]:
    """By file name, the `generated` texts of a design and the library's files that they need.

    So that several designs can share a project, any top but the default has its own: sq_fifo_of_TOP.
    """
    texts = {source.name: source.read_text() for source in sources(used_by=generated.values())} | {
        **generated
    }
    if top == DEFAULT_TOP:
        return texts
    renamed = {name: name.replace(".", f"_of_{top}.") for name in texts if name.startswith("sq_")}
    renamed |= {name.removesuffix(".v"): new.removesuffix(".v") for name, new in renamed.items()}
    return {
        renamed.get(name, name): _NAME.sub(lambda found: renamed.get(found[0], found[0]), text)
        for name, text in texts.items()
    }
