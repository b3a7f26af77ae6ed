"""Runs one operator of a file in LiteRT, on values of our choice. An elementwise one then gives its table."""

from collections.abc import Sequence
from copy import copy

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .file import IDENTIFIER, Operand, Operator, interpreter_for, litert_errors


def run_alone(operator: Operator, inputs: Sequence[np.ndarray]) -> np.ndarray:
    """The operator's result [rows, columns], for an array for each input that broadcasts to that."""
    arrays = [each[None, None] for each in np.broadcast_arrays(*inputs)]
    tensors = [_tensor(operand, arrays[0].shape) for operand in (*operator.inputs, operator.output)]
    record = copy(operator.record)
    record.opcodeIndex, record.inputs, record.outputs = 0, list(range(len(arrays))), [len(arrays)]
    graph = schema.SubGraphT(tensors, record.inputs, record.outputs, [record])
    model = schema.ModelT(
        version=3, operatorCodes=[operator.code], subgraphs=[graph], buffers=[schema.BufferT()]
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), IDENTIFIER)

    interpreter = interpreter_for(bytes(builder.Output()), reference=True)
    with litert_errors():
        for number, (operand, values) in enumerate(zip(operator.inputs, arrays, strict=True)):
            interpreter.set_tensor(number, np.ascontiguousarray(values, operand.type.lower()))
        interpreter.invoke()
        return interpreter.get_tensor(len(arrays))[0, 0]


def _tensor(operand: Operand, shape: tuple[int, ...]) -> schema.TensorT:
    tensor = schema.TensorT(shape=list(shape), type=getattr(schema.TensorType, operand.type))
    if len(operand.scales):
        tensor.quantization = schema.QuantizationParametersT(
            scale=[operand.scale], zeroPoint=[operand.zero_point]
        )
    return tensor
