"""Follow the input through the file's operators, and write down what happens to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..errors import SquashError
from ..graph import Graph, Map, Op, Window
from ..layout import INTERLEAVED, Layout
from ..ops.affine import Affine
from ..ops.conv import Conv
from ..ops.round import Round
from ..ops.select import Select
from ..reading.layouts import input_layouts
from ..reading.refusal import Fault, Refusal, refusal
from ..reading.tensor import Tensor
from ..softmax import Softmax
from ..value import Value, rewrite
from . import elementwise, joins, layers, moves
from .dilations import fuse_dilations
from .file import File, Operand, Operator
from .results import clamp

_REARRANGES: dict[str, Callable[..., Tensor]] = {
    "RESHAPE": moves.reshape,
    "SQUEEZE": moves.reshape,
    "EXPAND_DIMS": moves.reshape,
    "TRANSPOSE": moves.transpose,
}
_SLIDING: dict[str, Callable[..., Tensor]] = {
    "CONV_2D": layers.conv,
    "DEPTHWISE_CONV_2D": layers.conv,
    "TRANSPOSE_CONV": layers.conv_transpose,
    "MAX_POOL_2D": layers.pool,
    "AVERAGE_POOL_2D": layers.pool,
}
_SOFTMAXES = ("SOFTMAX", "LOG_SOFTMAX")
_JOINS: dict[str, Callable[..., Tensor]] = {
    "ADD": joins.add,
    "SUB": joins.add,
    "MUL": joins.multiply,
    "CONCATENATION": joins.concatenate,
}
READERS: dict[str, Callable[..., Tensor]] = {
    **_REARRANGES,
    **_SLIDING,
    **_JOINS,
    "FULLY_CONNECTED": layers.dense,
    "MEAN": layers.reduce,
    "SUM": layers.reduce,
    "REDUCE_MAX": layers.reduce,
    "PAD": moves.pad,
    "PADV2": moves.pad,
    "SLICE": moves.cut,
    "STRIDED_SLICE": moves.cut,
    "RESIZE_NEAREST_NEIGHBOR": moves.resize,
    "TILE": moves.tile,
    "BROADCAST_TO": moves.tile,
    "DEPTH_TO_SPACE": moves.depth_to_space,
    "ARG_MAX": moves.argmax,
    **dict.fromkeys(_SOFTMAXES, moves.softmax),
}
_TYPES = ("FLOAT32", "INT8", "UINT8")


@dataclass(frozen=True)
class Reading:
    graph: Graph
    input_layout: Layout
    output_layout: Layout
    softmax: Softmax | None
    codes: Operand | None  # those of an integer graph's input
    last: Operand  # the file's tensor that is the graph's output
    last_layout: Layout
    scale: float  # from that tensor to the output, or to the input of the softmax


def read_graph(file: File) -> Reading:
    if fatal := [each for each in file.operators if _aborts_litert(each)]:
        raise _refusal(
            file, dict.fromkeys(fatal, "its scales are too extreme for LiteRT; is the model trained?")
        )
    try:
        file.resolve()
    except SquashError:
        if faults := _plain_faults(file):  # They are the likely cause.
            raise _refusal(file, faults) from None
        raise
    file.operators = fuse_dilations(file.operators)
    faults = _plain_faults(file)
    if len(file.input.shape) < 2 or file.input.type not in _TYPES or not all(file.input.shape):
        raise SquashError(
            f"the input {file.input.name!r} is {file.input.type} of shape {file.input.shape}, but "
            "hardware needs float32, int8 or uint8, with a batch and then fixed sizes"
        )
    walks = []
    for layout in dict.fromkeys(_input_layouts(file)):
        walks.append(walk := _Walk(file, layout, dict(faults)))
        if not walk.faults:
            return walk.reading()
    raise _refusal(file, max(walks, key=lambda walk: len(walk.tensors)).faults)


def _aborts_litert(operator: Operator) -> bool:
    """Some of its kernels end the process if a multiplier is out of their range."""
    if operator.op in _SOFTMAXES and operator.data[0].is_quantised:
        return not operator.option("beta", 1.0) * operator.data[0].scale > 2**-26
    if operator.op in ("ADD", "SUB") and operator.output.is_quantised:
        return not 0 < max(each.scale for each in operator.inputs) < 2**19 * operator.output.scale
    return False


def _plain_faults(file: File) -> dict[Operator, str]:
    return {each: cause for each in file.operators if (cause := _plain_fault(each))}


def _plain_fault(operator: Operator) -> str | None:
    """What is wrong with it, wherever it stands."""
    op, data = operator.op, operator.data
    if op not in READERS and op not in elementwise.OPS:
        return "this operator is not supported"
    typed = data if op == "ARG_MAX" else [*data, operator.output]
    if strange := next((each.type for each in typed if each.type not in _TYPES), None):
        return f"it works on {strange}; only FLOAT32, INT8 and UINT8 are supported"
    if any(len(each.scales) > 1 or not 0 < each.scale < np.inf for each in typed if each.is_quantised):
        return "its input and its output must each have one positive scale"
    if any(not each.format.min <= each.zero_point <= each.format.max for each in typed if each.is_quantised):
        return "a zero point is not one of the codes"
    if any(each.is_sparse or each.type == "INT4" for each in operator.inputs):
        return "its weights are stored sparse, or in four bits"
    if not all(np.isfinite(each.scales).all() and (each.scales >= 0).all() for each in operator.inputs):
        return "a scale is negative, or not finite"
    if (
        op not in _JOINS
        and op not in elementwise.OPS
        and data != [operator.inputs[2 * (op == "TRANSPOSE_CONV")]]
    ):
        return "its weights or its settings depend on the input"
    return None


def _refusal(file: File, faults: dict[Operator, str]) -> SquashError:
    return refusal(
        [Fault(each.op, repr(each.name), faults[each]) for each in file.operators if each in faults]
    )


def _input_layouts(file: File) -> Iterator[Layout]:
    tensor_shape, shapes = file.input.shape[1:], []
    for operator in file.operators:
        shapes.append(shape := operator.data[0].shape[1:])
        if operator.op in _SLIDING and np.prod(shape) == np.prod(tensor_shape):
            yield Layout((shape[0], shape[1], shape[2]), INTERLEAVED, tensor_shape)
        if operator.op in _SLIDING or operator.op == "FULLY_CONNECTED":
            break
    if len(tensor_shape) == 3:
        yield Layout((tensor_shape[0], tensor_shape[1], tensor_shape[2]), INTERLEAVED, tensor_shape)
    yield from input_layouts(tensor_shape, shapes)


class _Walk:
    """The operators, read for one layout of the input.

    A model on codes is read from its first QUANTIZE, if its input is floats, to its last codes. The host does
    the conversions and the softmax beyond those.
    """

    def __init__(self, file: File, layout: Layout, faults: dict[Operator, str]) -> None:
        self.file, self.layout, self.faults = file, layout, faults
        self.codes, self.head = _head(file)
        self.last, self.tail = _tail(file, on_codes=self.codes is not None)
        source = Value(Map(*layout.map_shape))
        if self.codes:
            source = Value(source.map._replace(format=self.codes.format))
        elif file.input.is_quantised:
            source = _as_codes(file.input, source)
        self.tensors = {
            file.input: Tensor.laid_out(source, file.input.shape[0], layout.order, file.input.shape)
        }
        for operator in file.operators:
            if operator not in faults and all(each in self.tensors for each in operator.data):
                try:
                    with np.errstate(all="ignore"):
                        result = self._read(operator, *(self.tensors[each] for each in operator.data))
                    if operator.output in (self.last, file.output):
                        result.layout()
                    self.tensors[operator.output] = result
                except Refusal as cause:
                    faults[operator] = str(cause)

    def _read(self, operator: Operator, x: Tensor, *others: Tensor) -> Tensor:
        op, shape, inputs = operator.op, operator.output.shape, (x, *others)
        if not all(shape):
            raise Refusal("its output is empty")
        if op in _REARRANGES:
            return _REARRANGES[op](operator, x)
        if operator in self.head or operator in self.tail:
            return moves.softmax(operator, x) if op in _SOFTMAXES else x
        if op in _SOFTMAXES and (self.codes or self._readers(operator) != {"ARG_MAX"}):
            raise Refusal("a softmax must be the model's last step")
        origins = (
            {elementwise.origin(each) for each in inputs} if self.codes else {each.value for each in inputs}
        )
        if (
            op in elementwise.OPS
            and len(origins) == 1
            and all(each.lies_like(x.coordinates) for each in others)
        ):
            if self.codes:
                return elementwise.on_codes(operator, x.reshaped(shape), *others)
            if not (others and op in _JOINS):
                return elementwise.on_floats(operator, x.reshaped(shape))
        if op not in READERS:
            raise Refusal("it combines two maps, which only ADD, SUB and MUL can")
        if self.codes and not operator.data[0].is_quantised:
            raise Refusal("it works on floats in a model on codes, which only an elementwise operator may")
        return READERS[op](operator, *inputs)

    def _readers(self, operator: Operator) -> set[str]:
        return {each.op for each in self.file.operators if operator.output in each.data}

    def reading(self) -> Reading:
        output, last = self.tensors[self.file.output], self.tensors[self.last]
        beta = np.prod([each.option("beta", 1.0) for each in self.tail if each.op == "SOFTMAX"])
        scale = float(beta) * (self.last.scale if self.codes else 1)
        if not self.codes:
            channels = np.ones(output.map_shape[2])
            value = (
                output.value
                if scale == 1
                else output.value.then(Affine("beta", scale * channels, 0 * channels))
            )
            graph = value.graph()
        elif output.value.map.is_real:
            raise SquashError("the model ends in floats after its last codes; quantise all of its operators")
        else:
            graph = output.value.graph(scale, -scale * self.last.zero_point)
            graph = rewrite(rewrite(graph, elementwise.table_as_clamp), _select_as_conv)
        return Reading(
            graph, self.layout, output.layout(), output.softmax, self.codes, self.last, last.layout(), scale
        )


def _head(file: File) -> tuple[Operand | None, list[Operator]]:
    """If the model works on codes: its first ones, and the operators up to them."""
    if not any(each.output.is_quantised and each.op not in _REARRANGES for each in file.operators):
        return None, []
    operand, passed = file.input, []
    while not operand.is_quantised:
        readers = [each for each in file.operators if operand in each.data]
        if len(readers) != 1 or readers[0].op not in (*_REARRANGES, "QUANTIZE"):
            raise SquashError(
                f"the model works on floats before its first codes, in the {readers[0].op} node "
                f"{readers[0].name!r}; quantise all of its operators, or none"
            )
        passed.append(readers[0])
        operand = readers[0].output
    return operand, passed


def _tail(file: File, on_codes: bool) -> tuple[Operand, list[Operator]]:
    """The tensor at which the hardware's work ends, and the operators after it."""
    makers = {each.output: each for each in file.operators}
    operand, chain = file.output, []
    while (maker := makers.get(operand)) and maker.op in (
        *_REARRANGES,
        *_SOFTMAXES,
        "QUANTIZE",
        "DEQUANTIZE",
    ):
        chain.append(maker)
        operand = maker.data[0]
    end = next((place + 1 for place, each in enumerate(chain) if each.op in _SOFTMAXES), 0)
    while (
        on_codes
        and end < len(chain)
        and chain[end].output.type == "FLOAT32"
        and chain[end].op not in _SOFTMAXES
    ):
        end += 1
    return (chain[end - 1].data[0] if end else file.output), chain[:end]


def _as_codes(operand: Operand, source: Value) -> Value:
    """A float model's integer input, as the codes to which it rounds floats."""
    ones = np.ones(source.map.channels)
    steps = source.then(Affine(operand.name, ones / operand.scale, ones * operand.zero_point))
    return steps.then(Round(operand.name, operand.format.min, operand.format.max))


def _select_as_conv(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    if not isinstance(op, Select):
        return None
    source = inputs[0].map
    weights = np.eye(source.channels, dtype=np.int64)[op.channels][:, None, None]
    chosen = inputs[0].then(Conv(op.name, weights, Window((1, 1)), np.zeros(source.channels, np.int64)))
    return chosen.then(clamp(op.name, len(op.channels), source.format.min, source.format.max))
