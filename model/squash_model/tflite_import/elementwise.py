"""Operators on each value alone. LiteRT itself evaluates them: on codes, a run of them becomes one table."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..fixed import REAL
from ..graph import Kernel, Map, Op
from ..ops.activation import Activation
from ..ops.clip import Clip
from ..ops.function import Function
from ..ops.lookup import Lookup
from ..reading.layers import scaled
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..value import Value
from .alone import run_alone
from .file import Operator
from .results import activated, clamp

_CLIPS = {"RELU": (0, math.inf), "RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}
_UNITS = {"LOGISTIC": "sigmoid", "TANH": "tanh"}
_ARITHMETIC = {"ADD", "SUB", "MUL", "DIV"}
_RISING = {"ELU", "EXP", "LOG", "SQRT"}
_OTHERS = (
    "LEAKY_RELU PRELU HARD_SWISH GELU ABS NEG SQUARE RSQRT SIN COS POW SQUARED_DIFFERENCE MAXIMUM MINIMUM"
)
CONVERSIONS = {"QUANTIZE", "DEQUANTIZE", "CAST"}
OPS = {*_CLIPS, *_UNITS, *_ARITHMETIC, *_RISING, *_OTHERS.split(), *CONVERSIONS}


@dataclass(frozen=True, eq=False)
class FloatTable(Op):
    """The floats between a DEQUANTIZE and the next QUANTIZE, for each code. No graph keeps one."""

    table: np.ndarray

    def output(self, source: Map) -> Map:
        return source._replace(format=REAL)

    def kernel(self, source: Map) -> Kernel:
        raise TypeError("a table of floats is not part of a network")


def origin(x: Tensor) -> Value:
    """The value of which x is a table, or else its own."""
    return x.value.inputs[0] if isinstance(x.value.op, Lookup | FloatTable) else x.value


def on_codes(operator: Operator, *inputs: Tensor) -> Tensor:
    """All the inputs have one origin."""
    x, source = inputs[0], origin(inputs[0])
    codes = np.arange(source.map.format.min, source.map.format.max + 1)
    tables = [
        getattr(each.value.op, "table", codes) if each.value is not source else codes for each in inputs
    ]
    varying = (np.atleast_2d(table).T for table in tables)
    constants = (cells[:1] if np.ptp(cells) == 0 else cells for cells in _constants(operator, x))
    table = run_alone(operator, [next(varying if each.varies else constants) for each in operator.inputs]).T
    table = table[0] if (table == table[0]).all() else table
    if table.dtype.kind == "f":
        return replace(x, value=source.then(FloatTable(operator.name, table)))
    if np.array_equal(table, codes):
        return replace(x, value=source)
    return replace(x, value=source.then(Lookup(operator.name, table.astype(np.int64))))


def table_as_clamp(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    """A rewrite. A table that only shifts and clips, as from uint8 to int8, needs no memory."""
    if not (isinstance(op, Lookup) and op.table.ndim == 1):
        return None
    source, low, high = inputs[0].map, int(op.table[0]), int(op.table[-1])
    codes = np.arange(source.format.min, source.format.max + 1)
    offset = int((op.table - codes)[np.argmax(op.table == high)])
    if low < high and np.array_equal(op.table, (codes + offset).clip(low, high)):
        return inputs[0].then(clamp(op.name, source.channels, low, high, offset))
    return None


def on_floats(operator: Operator, x: Tensor) -> Tensor:
    op, name = operator.op, operator.name
    if op in _CLIPS:
        return x.then(Clip(name, *_CLIPS[op]))
    if op in _UNITS:
        return x.then(Activation(name, _UNITS[op]))
    if op in CONVERSIONS:
        if not operator.output.type.startswith("FLOAT"):
            raise Refusal(f"a cast to {operator.output.type} changes the values")
        source = operator.inputs[0]
        is_plain = op == "CAST" or not source.is_quantised
        return x if is_plain else scaled(operator.name, x, source.scale, -source.scale * source.zero_point)
    constants = [each.floats() for each in operator.inputs if not each.varies]
    constant_first = not operator.inputs[0].varies
    if op in _ARITHMETIC and constants and not (op == "DIV" and constant_first):
        return activated(operator, _arithmetic(operator, x, constants[0], constant_first))
    if op in ("MAXIMUM", "MINIMUM") and constants and np.ptp(constants[0]) == 0:
        limit = float(constants[0].flat[0])
        return x.then(Clip(name, limit, math.inf) if op == "MAXIMUM" else Clip(name, -math.inf, limit))

    def function(values: np.ndarray, *cells: np.ndarray) -> np.ndarray:
        values = np.broadcast_arrays(values, *cells)[0]
        rows, given = values.reshape(-1, values.shape[-1]), iter(cells)
        return run_alone(
            operator, [rows if each.varies else next(given) for each in operator.inputs]
        ).reshape(values.shape)

    rises = op in _RISING or (op == "LEAKY_RELU" and operator.option("alpha") >= 0)
    return x.then(Function(name, function, rises, tuple(_constants(operator, x))))


def _constants(operator: Operator, x: Tensor) -> list[np.ndarray]:
    """Each constant's value in each channel."""
    constants = [x.cells(each.value) for each in operator.inputs if not each.varies]
    if any(cells.ndim > 1 for cells in constants):
        raise Refusal("its constant differs within a channel")
    return constants


def _arithmetic(operator: Operator, x: Tensor, constant: np.ndarray, constant_first: bool) -> Tensor:
    if operator.op == "ADD":
        return scaled(operator.name, x, 1, constant)
    if operator.op == "SUB":
        return (
            scaled(operator.name, x, -1, constant)
            if constant_first
            else scaled(operator.name, x, 1, -constant)
        )
    return scaled(operator.name, x, constant if operator.op == "MUL" else 1 / constant, 0)
