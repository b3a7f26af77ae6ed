"""A loaded ONNX model: its graph, and its true outputs from onnxruntime."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import InferenceSession

from ..cores import jobs
from ..errors import SquashError
from ..model import Model
from ..reading.refusal import Refusal
from ..runtime import session
from .file import parse_model, read_model
from .integer_ends import end_grids
from .qonnx_runtime import DOMAINS, NodeRunner
from .read import readings
from .survey import Survey, take_survey

_BATCH_VALUES = 1 << 21  # of the largest tensor, over the images that run together


def load_model(source: Path | str | bytes) -> OnnxModel:
    """Read an ONNX file, or the bytes of OnnxModel.to_bytes. Every node that cannot be compiled is named."""
    return OnnxModel(
        parse_model(source, "the model") if isinstance(source, bytes) else read_model(Path(source))
    )


class OnnxModel(Model):
    def __init__(self, proto: onnx.ModelProto) -> None:
        survey = take_survey(proto)
        self._input_grid, self._output_grid = end_grids(survey)
        self.integer_input = self._input_grid is not None
        errors = []
        for layout, output in readings(survey, self._input_grid):
            try:
                output = self._output_grid.dequantised(output) if self._output_grid else output
                super().__init__(output.value.graph(), layout, output.layout(), output.softmax)
                break
            except Refusal as refusal:
                errors.append(SquashError(f"cannot compile the model: {refusal}"))
            except SquashError as error:
                errors.append(error)
        else:
            raise errors[0]
        _drop_idle_ceil_modes(survey)
        self._proto, self._survey = proto, survey
        tensors = [survey.input, *(node.output for node in survey.nodes)]
        self._largest = max(math.prod(survey.shapes[name]) for name in tensors)
        if self._largest <= _BATCH_VALUES:  # A trial is cheap, and finds what onnxruntime refuses.
            self.run(np.zeros((1, *self.input_shape)))

    @property
    def metadata(self) -> dict[str, str]:
        return {entry.key: entry.value for entry in self._proto.metadata_props}

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes, if the metadata has "classes" as a JSON list of strings."""
        try:
            names = json.loads(self.metadata.get("classes", ""))
        except ValueError, RecursionError:
            return None
        return (
            names
            if names and isinstance(names, list) and all(isinstance(name, str) for name in names)
            else None
        )

    def to_bytes(self) -> bytes:
        """The model as one ONNX file, with any external data inside it."""
        return self._proto.SerializeToString(deterministic=True)

    def run(self, images: np.ndarray) -> np.ndarray:
        """onnxruntime's output, in the ONNX output's layout, for floats [n, rows, columns, channels]."""
        if images.shape[1:] != self.input_shape:
            raise SquashError(f"the model takes images of shape {self.input_shape}, not {images.shape[1:]}")
        survey, shape = self._survey, self.output_layout.tensor_shape
        outputs = np.empty((len(images), *shape), np.float32)
        size = survey.batch if len(images) == 1 else self._batch
        for start in range(0, len(images), size):
            batch = images[start : start + size]
            count = len(batch)
            if survey.fixed_batch:
                batch = np.resize(batch, (survey.fixed_batch, *self.input_shape))
            values = self._feed(batch)
            if len(batch) == survey.batch and values.shape != survey.shapes[survey.output]:
                raise SquashError(
                    f"the model is ambiguous: its output has shape {survey.shapes[survey.output]} by the "
                    f"ONNX standard, but {values.shape} in onnxruntime"
                )
            outputs[start : start + count] = values.reshape(-1, *shape)[:count]
        return self._output_grid.floats(outputs) if self._output_grid else outputs

    @cached_property
    def _session(self) -> InferenceSession | NodeRunner:
        if any(node.domain in DOMAINS for node in self._proto.graph.node):
            return NodeRunner(self._proto, self._survey)
        return session(self._proto, jobs())

    @cached_property
    def _batch(self) -> int:
        """How many images to run at once. A graph with a symbolic batch may still reshape it to one."""
        most = _BATCH_VALUES // self._largest
        if self._survey.fixed_batch or most < 2:
            return self._survey.batch
        pair = np.random.default_rng(0).random((2, *self.input_shape))
        try:
            together, alone = self._feed(pair), self._feed(pair[:1])
        except SquashError:
            return 1
        is_batched = together.shape == (2, *alone.shape[1:]) and np.allclose(together[:1], alone, 1e-3, 1e-5)
        return most if is_batched else 1

    def _feed(self, images: np.ndarray) -> np.ndarray:
        name = self._survey.input
        images = self._input_grid.codes(images) if self._input_grid else images
        tensors = np.ascontiguousarray(self.input_layout.to_tensors(images), self._survey.dtype(name))
        with _onnxruntime_errors():
            return self._session.run([self._survey.output], {name: tensors})[0]


def _drop_idle_ceil_modes(survey: Survey) -> None:
    """Before opset 22, onnxruntime cannot load a pool whose ceil_mode adds only a window of padding."""
    for node in survey.nodes:
        if node.attributes.get("ceil_mode") and "pads" in node.attributes:
            pads = np.reshape(node.attributes["pads"], (2, -1)).sum(0)
            padded = survey.shapes[node.proto.input[0]][2:] + pads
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
