"""A .tflite file's tensors and operators, read with LiteRT's schema, and LiteRT's interpreter for it."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ..errors import SquashError
from ..fixed import Format
from ..reading import limits


def _names(enumeration: type) -> dict[int, str]:
    return {number: name for name, number in vars(enumeration).items() if name.isupper()}


IDENTIFIER = b"TFL3"
_OPS, _TYPES = _names(schema.BuiltinOperator), _names(schema.TensorType)
_READS_SHAPE_ONLY = ("SHAPE", "RANK")


@dataclass(eq=False)
class Operand:
    """A tensor of the file. An integer in it means (code - zero_point) x scale."""

    index: int
    name: str
    type: str  # such as INT8
    shape: tuple[int, ...]
    scales: np.ndarray  # none, one, or one for each place along `axis`
    zero_points: np.ndarray
    axis: int
    is_sparse: bool
    varies: bool = False  # with the model's input
    value: np.ndarray = field(default_factory=lambda: np.zeros(()), repr=False)  # if it does not

    @property
    def is_quantised(self) -> bool:
        return self.type in ("INT8", "UINT8")

    @property
    def format(self) -> Format:
        return Format(8, self.type == "INT8")

    @property
    def scale(self) -> float:
        return float(self.scales[0]) if len(self.scales) else 1.0

    @property
    def zero_point(self) -> int:
        return int(self.zero_points[0]) if len(self.scales) else 0

    def steps(self) -> np.ndarray:
        """A constant's integers, less their zero points."""
        return self.value.astype(np.int64) - self._along(self.zero_points, 0)

    def floats(self) -> np.ndarray:
        """What a constant means."""
        return (
            self.value.astype(np.float64)
            if not self.is_quantised
            else self.steps() * self._along(self.scales, 1)
        )

    def _along(self, values: np.ndarray, default: int) -> np.ndarray:
        if len(self.scales) <= 1:
            return values[0] if len(self.scales) else np.array(default)
        return values.reshape(-1, *[1] * max(len(self.shape) - 1 - self.axis, 0))


@dataclass(eq=False)
class Operator:
    op: str  # such as CONV_2D, or a custom operator's own name
    inputs: list[Operand]  # without those that are left out
    outputs: list[Operand]
    record: schema.OperatorT
    code: schema.OperatorCodeT
    dilated: tuple[np.ndarray, np.ndarray] | None = None  # a dilation and pads [axes, 2] in place of its own

    @property
    def output(self) -> Operand:
        return self.outputs[0]

    @property
    def name(self) -> str:
        """Its output's name. The converter joins the names of all that it fused; this is the first."""
        return self.output.name.partition(";")[0] or f"tensor {self.output.index}"

    @property
    def data(self) -> list[Operand]:
        return [each for each in self.inputs if each.varies]

    def option(self, name: str, default: Any = 0) -> Any:
        return getattr(self.record.builtinOptions, name, default)


class File:
    """The operators that carry the input to the output. Those on shapes and constants are left out."""

    def __init__(self, content: bytes, source: str) -> None:
        self.content = content
        try:
            self._parse(schema.ModelT.InitFromPackedBuf(content))
        except (struct.error, IndexError, TypeError, ValueError, OverflowError) as error:
            raise SquashError(f"{source} is a TFLite file, but is cut short or damaged") from error

    def _parse(self, model: Any) -> None:
        graph = model.subgraphs[0]
        limits.require(len(graph.operators or ()), limits.NODES, "nodes")
        self._operands = operands = [_operand(*numbered) for numbered in enumerate(graph.tensors)]
        for kind, numbers in ("input", graph.inputs), ("output", graph.outputs):
            if len(numbers) != 1:
                names = ", ".join(repr(operands[number].name) for number in numbers[:8])
                raise SquashError(f"the model must have one {kind}, but has {len(numbers)}: {names}")
        self.input, self.output = operands[graph.inputs[0]], operands[graph.outputs[0]]
        self.input.varies = True

        varying = []
        for record in graph.operators or ():
            code = model.operatorCodes[record.opcodeIndex]
            number = max(code.builtinCode, code.deprecatedBuiltinCode)
            op = _text(code.customCode) or _OPS.get(number, f"operator {number}")
            inputs, outputs = (
                [operands[n] for n in each if n >= 0] for each in (record.inputs, record.outputs)
            )
            operator = Operator(op, inputs, outputs, record, code)
            if operator.data and op not in _READS_SHAPE_ONLY:
                varying.append(operator)
                for each in outputs:
                    each.varies = True
        if not self.output.varies:
            raise SquashError("the model's output does not depend on its input")
        needed, self.operators = {self.output}, list[Operator]()
        for operator in reversed(varying):
            if needed & set(operator.outputs):
                needed |= set(operator.data)
                self.operators.append(operator)
        self.operators.reverse()

    def resolve(self) -> None:
        """Run the model once, which settles every shape and works out every constant."""
        interpreter = interpreter_for(self.content, reference=True)
        with litert_errors():
            interpreter.set_tensor(self.input.index, np.zeros(self.input.shape, self.input.type.lower()))
            interpreter.invoke()
            for operand in {
                each for operator in self.operators for each in operator.inputs + operator.outputs
            }:
                value = interpreter.get_tensor(operand.index) if math.prod(operand.shape) else np.zeros(0)
                operand.shape = value.shape
                if not operand.varies:
                    operand.value = value


def interpreter_for(content: bytes, reference: bool) -> Interpreter:
    """With the reference kernels, or else the faster ones, which round codes otherwise."""
    kernels = OpResolverType.BUILTIN_REF if reference else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    with litert_errors():
        interpreter = Interpreter(
            model_content=content,
            experimental_op_resolver_type=kernels,
            experimental_preserve_all_tensors=True,
        )
        interpreter.allocate_tensors()
    return interpreter


@contextmanager
def litert_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())[:300]
        raise SquashError(
            f"LiteRT cannot run the model, which may be cut short or damaged: {cause}"
        ) from error


def _operand(index: int, tensor: Any) -> Operand:
    coding = tensor.quantization or schema.QuantizationParametersT()
    shape, scales, zero_points = (
        np.array(() if each is None else each, dtype)
        for each, dtype in (
            (tensor.shape, np.int64),
            (coding.scale, np.float64),
            (coding.zeroPoint, np.int64),
        )
    )
    limits.require(math.prod(shape.tolist()), limits.TENSOR_VALUES, "values in a tensor")
    name, kind = _text(tensor.name), _TYPES.get(tensor.type, f"type {tensor.type}")
    zero_points = np.resize(zero_points, len(scales))
    axis, is_sparse = coding.quantizedDimension, tensor.sparsity is not None
    return Operand(index, name, kind, tuple(shape.tolist()), scales, zero_points, axis, is_sparse)


def _text(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")
