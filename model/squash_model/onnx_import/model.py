"""A loaded model: its chain of operations for the quantiser, and its true outputs from onnxruntime."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import InferenceSession

from ..cores import jobs
from ..errors import SquashError
from ..layout import Layout, Shape
from ..runtime import session
from .chain import read_chain
from .file import parse_model, read_model
from .graph import Graph, survey
from .ops import Function, Linear, Round, Tap

_BATCH_VALUES = 1 << 21  # of the largest tensor, over the images that run together


def load_model(source: Path | str | bytes) -> "FloatModel":
    """Read an ONNX file, or the bytes of FloatModel.to_bytes. Every node that cannot be compiled is named."""
    return FloatModel(
        parse_model(source, "the model") if isinstance(source, bytes) else read_model(Path(source))
    )


class FloatModel:
    def __init__(self, proto: onnx.ModelProto) -> None:
        self._proto = proto
        graph = survey(proto)
        self.chain = read_chain(graph)
        _drop_idle_ceil_modes(graph)
        self._input, self._output, self._dtype = graph.input, graph.output, graph.dtype(graph.input)
        self._fixed_batch = graph.fixed_batch
        tensors = [graph.input, *(node.output for node in graph.nodes)]
        self._largest = max(math.prod(graph.shapes[name]) for name in tensors)
        with _onnxruntime_errors():
            blank = np.zeros((graph.batch, *self.input_shape))
            shape = self._feed(self._session, [graph.output], blank)[0].shape
        if shape != graph.shapes[graph.output]:
            raise SquashError(
                f"the model is ambiguous: its output has shape {graph.shapes[graph.output]} by the ONNX "
                f"standard, but {shape} in onnxruntime"
            )

    @property
    def input_layout(self) -> Layout:
        return self.chain.input

    @property
    def input_shape(self) -> Shape:
        """Rows, columns and channels."""
        return self.chain.input.map_shape

    @property
    def layout(self) -> str:
        """The name of the ONNX input's layout, such as NCHW, NHWC or flat."""
        return self.chain.input.name

    @property
    def metadata(self) -> dict[str, str]:
        return {entry.key: entry.value for entry in self._proto.metadata_props}

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes, if the metadata has "classes" as a JSON list of strings."""
        try:
            names = json.loads(self.metadata.get("classes", ""))
        except (ValueError, RecursionError):
            return None
        return (
            names
            if names and isinstance(names, list) and all(isinstance(name, str) for name in names)
            else None
        )

    @property
    def is_quantised(self) -> bool:
        """Whether the model gives the scale of every layer's input, and so needs no calibration."""
        marked = scaled = False
        for number, op in enumerate(self.chain.ops):
            marked |= isinstance(op, Round) or (isinstance(op, Linear) and op.steps is not None)
            scaled = scaled or number == 0 or isinstance(op, Round | Function)
            if isinstance(op, Linear):
                if not scaled:
                    return False
                scaled = False
        return marked

    def to_bytes(self) -> bytes:
        """The model as one ONNX file, with any external data inside it."""
        return self._proto.SerializeToString(deterministic=True)

    def run(self, images: np.ndarray) -> np.ndarray:
        """onnxruntime's output, in the ONNX output's layout, for floats [n, rows, columns, channels]."""
        shape = self.chain.output.tensor_shape
        outputs = np.empty((len(images), *shape), np.float32)
        for part, (values,) in self._batches(self._session, [self._output], images):
            outputs[part] = values.reshape(-1, *shape)
        return outputs

    def probe(self, images: np.ndarray, taps: Sequence[Tap]) -> list[np.ndarray]:
        """The true maps at the taps. One thread makes them, so that the number of cores cannot matter."""
        tapped = onnx.ModelProto()
        tapped.CopyFrom(self._proto)
        names = [tap.tensor for tap in taps]
        tapped.graph.output.extend(
            onnx.ValueInfoProto(name=name) for name in sorted(set(names) - {self._output})
        )
        maps = [np.empty((len(images), len(tap.places)), np.float32) for tap in taps]
        orders = [np.argsort(tap.places) for tap in taps]
        for part, tensors in self._batches(session(tapped, threads=1), names, images):
            for result, order, tensor in zip(maps, orders, tensors, strict=True):
                result[part] = tensor.take(order, axis=1)
        return [result.reshape(-1, *tap.shape) for result, tap in zip(maps, taps, strict=True)]

    @cached_property
    def _session(self) -> InferenceSession:
        return session(self._proto, jobs())

    @cached_property
    def _batch(self) -> int:
        """How many images to run at once. A graph with a symbolic batch may still reshape it to one."""
        if self._fixed_batch:
            return self._fixed_batch
        pair = np.random.default_rng(0).random((2, *self.input_shape))
        try:
            with _onnxruntime_errors():
                together, alone = (
                    self._feed(self._session, [self._output], pair[:count])[0] for count in (2, 1)
                )
        except SquashError:
            return 1
        if together.shape != (2, *alone.shape[1:]) or not np.allclose(together[:1], alone, 1e-3, 1e-5):
            return 1
        return max(1, _BATCH_VALUES // self._largest)

    def _batches(
        self, runner: InferenceSession, names: list[str], images: np.ndarray
    ) -> Iterator[tuple[slice, list[np.ndarray]]]:
        """The named tensors, with a row for each image, a few images at a time."""
        if images.shape[1:] != self.input_shape:
            raise SquashError(f"the model takes images of shape {self.input_shape}, not {images.shape[1:]}")
        for start in range(0, len(images), self._batch):
            batch = images[start : start + self._batch]
            count = len(batch)
            if self._fixed_batch:
                batch = np.resize(batch, (self._fixed_batch, *self.input_shape))
            with _onnxruntime_errors():
                tensors = self._feed(runner, names, batch)
            yield slice(start, start + count), [each.reshape(len(batch), -1)[:count] for each in tensors]

    def _feed(self, runner: InferenceSession, names: list[str], images: np.ndarray) -> list[np.ndarray]:
        return runner.run(
            names, {self._input: np.ascontiguousarray(self.chain.input.to_tensors(images), self._dtype)}
        )


def _drop_idle_ceil_modes(graph: Graph) -> None:
    """Before opset 22, onnxruntime cannot load a pool whose ceil_mode adds only a window of padding."""
    for node in graph.nodes:
        if node.attributes.get("ceil_mode") and "pads" in node.attributes:
            padded = graph.shapes[node.proto.input[0]][2:] + np.reshape(node.attributes["pads"], (2, -1)).sum(
                0
            )
            floor = (padded - node.attributes["kernel_shape"]) // node.attributes.get("strides", 1) + 1
            if tuple(floor) == node.shape[2:]:
                next(each for each in node.proto.attribute if each.name == "ceil_mode").i = 0


@contextmanager
def _onnxruntime_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its exceptions share no base class
        raise SquashError(
            f"onnxruntime cannot run the model: {str(error).strip().splitlines()[0]}"
        ) from error
