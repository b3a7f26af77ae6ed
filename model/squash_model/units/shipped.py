"""The tables that ship for sq_piecewise, and the twins of sq_gelu, sq_silu and sq_softplus."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from .. import paths
from ..fixed import QFormat
from .piecewise import Form, Piecewise, Shape, Zone
from .record import Sizes

SHAPES_FILE, TABLES_FILE = "sq_shipped_shapes.vh", "sq_shipped_tables.vh"
# A table's label is one of these plus OUT_FRAC, as in sq_shipped.vh.
RECTIFIERS = {"gelu": 1000, "silu": 2000, "softplus": 3000}
NARROW = 100  # more, where x fits in Q3.OUT_FRAC
SOFTMAX = 4000  # 2^-x for x from 0 to 1


def label(function: str, sizes: Sizes) -> int:
    narrow = sizes.in_frac <= sizes.out_frac and sizes.in_width - sizes.in_frac <= 4
    return RECTIFIERS[function] + sizes.out_frac + (NARROW if narrow else 0)


def formats(label: int) -> tuple[QFormat, QFormat]:
    """Those in which a table is searched for and measured."""
    bits = label % 100
    if label > SOFTMAX:
        return QFormat(bits + 3, False, bits + 3), QFormat(bits + 4, True, bits + 2)
    whole, finer = (4, 0) if label % 1000 > NARROW else (8, 4)
    return QFormat(whole + bits + finer, True, bits + finer), QFormat(whole + bits, True, bits)


def rectifier(function: str, codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    in_width, in_frac, out_frac, _ = sizes
    source, result = QFormat(in_width, True, in_frac), QFormat(in_width - in_frac + out_frac, True, out_frac)
    return replace(tables()[label(function, sizes)], source=source, result=result).twin(codes)


def clocks(function: str, sizes: Sizes) -> int:
    return tables()[label(function, sizes)].latency


def luts(out_frac: int, q: int) -> float:
    return 22 * 1.22**out_frac


@cache
def tables() -> dict[int, Piecewise]:
    """The tables in rtl/, so that the twin and the hardware read the same data."""
    shapes, contents = ((paths.RTL / "activation" / name).read_text() for name in (SHAPES_FILE, TABLES_FILE))
    literals = dict(re.findall(r"^ +(\d+):.*?= (.*?);", contents, re.M | re.DOTALL))
    found = {}
    for key, digits in re.findall(r"^ +(\d+):.*'h(\w+);", shapes, re.M):
        *sizes, count, piece_w = bytes.fromhex(digits.replace("_", ""))
        form, shape = Form(*sizes[: len(Form._fields)]), Shape(*sizes[len(Form._fields) :])
        number, fields = int("".join(re.findall(r"'h(\w+)", literals[key])), 16), []
        for words, width in [(count, 64), *((1 << piece_w, width) for width in shape[-3:])]:
            unsigned = [number >> i * width & (1 << width) - 1 for i in range(words)]
            fields.append([word - (word >> width - 1 << width) for word in unsigned])
            number >>= words * width
        zones = tuple(
            Zone(word >> 32, word >> 24 & 255, word >> 16 & 255, word & 65535) for word in fields[0]
        )
        found[int(key)] = Piecewise(*formats(int(key)), form, shape, zones, np.array(fields[1:]).T)
    return found
