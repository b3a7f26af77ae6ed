"""What a front end makes of a file: a graph, and an outside runtime that gives the true outputs."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from .graph import Graph
from .layout import Layout, Shape
from .ops.activation import Activation
from .ops.affine import Affine
from .ops.conv import Conv
from .ops.round import Round
from .passes.fold_pads import fold_pads
from .passes.fold_scales import fold_cell_scales
from .passes.fold_selects import fold_selects
from .passes.fuse_functions import fuse_functions
from .softmax import Softmax


class InputCodes(NamedTuple):
    """How floats become the input of a model that is already an integer graph."""

    step: float
    zero_point: int  # added after the rounding
    rounding: str  # one of ops.round.MODES


class Model(ABC):
    input_codes: InputCodes | None = None  # if the graph is on integers
    suffix = ".onnx"  # of its file
    integer_input = False  # The file's input is integers: those codes, or those of the graph's first Round.

    def __init__(
        self, graph: Graph, input_layout: Layout, output_layout: Layout, softmax: Softmax | None
    ) -> None:
        graph = fold_pads(fold_selects(graph))  # It ends before any final softmax.
        self.graph = fuse_functions(fold_cell_scales(graph)) if graph.input.is_real else graph
        self.input_layout, self.output_layout, self.softmax = input_layout, output_layout, softmax

    @abstractmethod
    def run(self, images: np.ndarray) -> np.ndarray:
        """The true output, in the file's own layout, for floats [n, rows, columns, channels]."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The model as one self-contained file."""

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes, if the file has them."""
        return None

    @property
    def input_shape(self) -> Shape:
        """Rows, columns and channels."""
        return self.input_layout.map_shape

    @property
    def layout(self) -> str:
        """The name of the input's layout, such as NCHW, NHWC or flat."""
        return self.input_layout.name

    @property
    def starts_dense(self) -> bool:
        """Whether the input is only scaled before a dense layer, which can absorb a step for each cell."""
        first = next((op for op in self.graph.following(0) if not isinstance(op, Affine)), None)
        return isinstance(first, Conv) and first.is_dense(self.graph.input)

    @property
    def is_exact(self) -> bool:
        """Whether its rounding is to be reproduced at every threshold."""
        return any(isinstance(op, Round) and op.exact for op in self.graph.ops)

    @property
    def is_quantised(self) -> bool:
        """Whether the model gives the scale of every layer's input, and so needs no calibration."""
        if self.input_codes:
            return True
        has_scale, marked = [True], False
        for node in self.graph.nodes:
            op, given = node.op, all(has_scale[value] for value in node.inputs)
            if isinstance(op, Conv) and not given:
                return False
            marked |= isinstance(op, Round) or (isinstance(op, Conv) and op.steps is not None)
            has_scale.append(isinstance(op, Round | Activation) or (given and not isinstance(op, Conv)))
        return marked
