"""What the lowering of one node may ask about the job, and about its place in the float graph."""

from dataclasses import dataclass, field

from ..graph import Graph, Node, Op
from ..ops.conv import Conv
from .observer import Observed, Observer
from .reference import Reference
from .report import Report
from .tensor import Tensor

WIDEST_CODES = 16


@dataclass(frozen=True, eq=False)
class Context:
    """A `prequantised` model gives its own scales, so its codes are reproduced rather than approximated."""

    graph: Graph
    bits: int  # of weights, and of the activation units' outputs
    prequantised: bool
    units: dict[str, str]  # the unit that stands for each function
    reference: Reference | None  # These two need calibration images.
    observer: Observer | None
    exact: bool = False  # The model's rounding is to be reproduced at every threshold.
    report: Report = field(default_factory=Report)
    value: int = 0  # the float value that is being made

    @property
    def activation_bits(self) -> int:
        """The width of codes for which the model gives none."""
        return WIDEST_CODES if self.prequantised else self.bits

    @property
    def tolerance(self) -> float:
        """The share of a step by which a requantiser's short multiplier may err."""
        if self.exact:
            return 2**-24  # finer than float32 can tell
        return 2**-10 if self.prequantised else 2**-3

    @property
    def node(self) -> Node:
        return self.graph.nodes[self.value - 1]

    @property
    def ahead(self) -> list[Op]:
        """The operators after this one, up to the next layer, fork or join. A layer is included."""
        ops = []
        for op in self.graph.following(self.value):
            ops.append(op)
            if isinstance(op, Conv):
                break
        return ops

    @property
    def is_hidden(self) -> bool:
        """Whether a layer is still to come."""
        return any(isinstance(op, Conv) for op in self.graph.ops[self.value :])

    def name(self, x: Tensor) -> str:
        """A Requantise is named after the layer whose sums it takes."""
        if x.layer:
            return x.layer.name
        return self.node.op.name if self.value else "output"

    def observe(self, x: Tensor) -> Observed | None:
        return self.observer.observe(x.codes) if self.observer else None
