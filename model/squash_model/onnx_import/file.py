"""Reading an ONNX file, with its external data, into one self-contained model."""

import math
from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError
from onnx.external_data_helper import load_external_data_for_tensor, uses_external_data

from ..errors import SquashError
from ..reading import limits


def read_model(path: Path) -> onnx.ModelProto:
    try:
        limits.require(path.stat().st_size, limits.FILE_BYTES, "bytes in its file")
        model = parse_model(path.read_bytes(), str(path))
    except OSError as error:
        raise SquashError(f"cannot read the model {path}: {error.strerror}") from error
    size = path.stat().st_size
    for tensor in filter(uses_external_data, _tensors(model)):
        data_file = path.parent / {entry.key: entry.value for entry in tensor.external_data}.get(
            "location", ""
        )
        try:
            # onnx refuses a location outside the model's folder.
            load_external_data_for_tensor(tensor, str(path.parent))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            cause = f"which cannot be read: {error}" if data_file.exists() else "which is missing"
            raise SquashError(f"{path} keeps its weights in {data_file}, {cause}") from error
        tensor.data_location = onnx.TensorProto.DEFAULT
        size += len(tensor.raw_data)
        limits.require(size, limits.FILE_BYTES, "bytes with its external data")
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def parse_model(content: bytes, source: str) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise SquashError(f"{source} is not an ONNX model or a TFLite one, or is cut short") from error
    if not (model.graph.output and model.opset_import):
        raise SquashError(f"{source} is not an ONNX model or a TFLite one, or is cut short")
    if not all(isinstance(name, str) for name in _names(model)):  # protobuf gives bytes if not UTF-8
        raise SquashError(f"{source} is damaged: a name in it is not text")
    limits.require(len(model.graph.node), limits.NODES, "nodes")
    limits.require(sum(math.prod(tensor.dims) for tensor in _tensors(model)), limits.WEIGHTS, "weights")
    return model


def _names(model: onnx.ModelProto) -> Iterator[str | bytes]:
    graph = model.graph
    yield from (each.name for each in (*graph.input, *graph.output, *graph.initializer))
    for node in graph.node:
        yield from (node.name, node.op_type, node.domain, *node.input, *node.output)
        yield from (attribute.name for attribute in node.attribute)


def _tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    yield from model.graph.initializer
    for node in model.graph.node:
        yield from (attribute.t for attribute in node.attribute if attribute.HasField("t"))
