"""The parameters of sq_cnn3 for a network of its shape.

`python -m squash_model.plan.cnn3` writes the module's default weights again.
"""

from dataclasses import replace

import numpy as np

from .. import paths, rtl
from ..engine import constant_engine
from ..errors import SquashError
from ..fixed import PIXEL
from ..graph import Graph, Map, Op, Window
from ..ops.activation import Activation
from ..ops.conv import Conv
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from .operators.requantise import RequantiseBlock

CONV_WINDOW = Window((5, 5), pads=(2, 2, 2, 2))
POOL_WINDOW = Window((2, 2), stride=(2, 2))
EXAMPLE_FILE = paths.RTL / "network" / "sq_cnn3_example.vh"
_MOST_PAGES = 8  # of a layer's schedule
_LAYER_PARAMETERS = """
    CHANNELS DIGIT_W SUM_W PAD_VALUE SCHEDULE PAGES
    MULTIPLIER_W OFFSET_W SHIFT TIES_TO_EVEN MULTIPLIERS OFFSETS
"""


def _misfit(layer: int) -> SquashError:
    return SquashError(
        "sq_cnn3 is three layers of a 5x5 convolution padded by 2, the same activation, and a 2x2 max pool; "
        f"layer {layer} is not. `squash compile` takes other shapes"
    )


def split(network: Graph) -> tuple[Graph, Graph]:
    """The three layers that sq_cnn3 computes, as four stages each, and whatever follows them."""
    stages = list(network.ops)
    head: list[Op] = []
    for layer in (1, 2, 3):
        match stages:
            case [Conv() as conv, Pool(kind="max") as pool, Requantise() as scale, *stages] if (
                conv.window == CONV_WINDOW and pool.window == POOL_WINDOW
            ):
                unit = stages.pop(0) if stages and isinstance(stages[0], Activation) else None
            case _:
                raise _misfit(layer)
        if unit is None and scale.low == 0:  # The requantiser's own ReLU becomes a unit.
            bits = scale.high.bit_length()
            scale, unit = replace(scale, low=-1 << bits), Activation(scale.name, "relu", bits, bits)
        if not isinstance(unit, Activation):
            raise _misfit(layer)
        head += [conv, pool, scale, unit]
        step = 2.0**-unit.out_frac
    first = Graph.chain(network.input, tuple(head), step)
    return first, Graph.chain(first.maps[-1], stages, network.output_scale, network.output_offset)


def parameters(head: Graph, leaves: str = "portable") -> dict[str, rtl.Parameter]:
    """Every parameter of sq_cnn3, for the first part of `split`."""
    if head.input.format.signed:
        raise SquashError("sq_cnn3 takes unsigned pixels")
    source = head.input
    found: dict[str, rtl.Parameter] = {"ROWS": source.rows, "COLUMNS": source.columns}
    found |= {"CHANNELS_0": source.channels, "IN_W": source.format.width, "FAMILY": leaves}
    for layer in range(3):
        conv, _, scale, unit = head.ops[4 * layer : 4 * layer + 4]
        source, _, pooled, scaled = head.maps[4 * layer : 4 * layer + 4]
        assert isinstance(conv, Conv) and isinstance(scale, Requantise) and isinstance(unit, Activation)
        shared: dict[str, rtl.Parameter] = {"FUNCTION": unit.function, "ACTIVATION_W": scaled.format.width}
        shared |= {"ACTIVATION_FRAC": unit.in_frac, "OUT_FRAC": unit.out_frac, "Q": unit.q}
        whole_range = (scale.low, scale.high) == (scaled.format.min, scaled.format.max)
        if not whole_range or any(found.setdefault(k, v) != v for k, v in shared.items()):
            raise _misfit(layer + 1)
        own = {**constant_engine(conv, source, 4**layer, leaves, target=None).parameters}
        own |= RequantiseBlock(pooled, pooled.channels, scale, None).parameters()
        found |= {f"{name}_{layer + 1}": own[name] for name in _LAYER_PARAMETERS.split()}
        later_pages = [own[name] for name in own if name.startswith("PAGE_")]
        if len(later_pages) >= _MOST_PAGES:
            raise SquashError(
                f"layer {layer + 1} is too large for sq_cnn3. `squash compile` takes larger ones"
            )
        found |= {f"PAGE_{layer + 1}_{number}": page for number, page in enumerate(later_pages, 1)}
    return found


def narrowed(head: Graph, channels: tuple[int, int, int, int]) -> Graph:
    """The first few channels of the input and of each layer, for quick runs. It classifies nothing."""
    stages: list[Op] = []
    for number, stage in enumerate(head.ops):
        inputs, outputs = channels[number // 4 : number // 4 + 2]
        if isinstance(stage, Conv):
            stage = replace(
                stage, weights=stage.weights[:outputs, ..., :inputs], pad_value=stage.pad_value[:inputs]
            )
        elif isinstance(stage, Requantise):
            stage = replace(stage, multiplier=stage.multiplier[:outputs], offset=stage.offset[:outputs])
        stages.append(stage)
    source = head.input._replace(channels=min(channels[0], head.input.channels))
    return Graph.chain(source, stages, head.output_scale, head.output_offset)


def example() -> Graph:
    """The toy that sq_cnn3's default parameters compute: three edge filters."""
    weights = np.zeros((1, 5, 5, 1), np.int64)
    weights[0, 1:4, 1:4, 0] = [[0, -1, 0], [-1, 3, -2], [0, 1, 0]]
    stages: list[Op] = []
    for shift in (5, 2, 2):
        scale = Requantise("scale", np.array([3]), np.array([1 << shift - 1]), shift, -128, 127)
        stages += [
            Conv("conv", weights, CONV_WINDOW, np.zeros(1, np.int64)),
            Pool("pool", "max", POOL_WINDOW),
        ]
        stages += [scale, Activation("tanh", "shift_tanh", 5, 3)]
    return Graph.chain(Map(8, 8, 1, PIXEL), tuple(stages))


def _example_text() -> str:
    found = parameters(example())
    lines = ["// The default weights of sq_cnn3 and sq_layer. Written by `python -m squash_model.plan.cnn3`."]
    lines += ["`ifndef SQ_EXAMPLE_SUM_W_1"]
    for name in (f"{kind}_{layer}" for layer in (1, 2, 3) for kind in ("SUM_W", "SCHEDULE")):
        lines.append(f"`define SQ_EXAMPLE_{name} " + rtl.literal(found[name]).replace("\n", " \\\n  "))
    return "\n".join([*lines, "`endif", ""])


if __name__ == "__main__":
    EXAMPLE_FILE.write_text(_example_text())
