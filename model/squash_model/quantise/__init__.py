"""From a float model and some images to an integer network, and the host's work on either side of it."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..errors import SquashError
from ..graph import Graph
from ..model import Model
from ..ops.affine import Affine
from ..passes.fold_scales import fold_cell_scales
from ..passes.hoist_pools import hoist_max_pools
from ..passes.sink_moves import sink_moves
from ..passes.trim_convs import trim_convs
from ..passes.weight_steps import find_weight_steps
from ..value import Value
from .calibration import calibration_size, draw
from .coding import InputCoding
from .context import Context
from .encoding import Encoding
from .input_grid import choose_coding, stated_scaling
from .kept import kept_coding, kept_layers
from .lower import lower
from .lower.activation import choose_units
from .observer import Observer
from .reference import float_reference
from .report import Report
from .result import Quantised
from .tensor import Tensor

__all__ = ["DEFAULT_BITS", "Quantised", "calibration_size", "quantise"]

DEFAULT_BITS = 8


def quantise(
    model: Model,
    calibration: Iterable[np.ndarray] | None,
    *,
    bits: int | None = None,
    input_bits: int | None = None,
    scale: float | None = None,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
    activation: str | None = None,
) -> Quantised:
    """Quantise the model, keeping any scales that it already has.

    `calibration` gives batches [n, rows, columns, channels], of which calibration_size(model) images are
    used. Integers mean (x * scale - mean) / std to the model; floats are already scaled. `bits` is the width
    of the weights and activations, and `input_bits` that of the input. `activation` names the unit for Tanh
    or Sigmoid, or one for each with a comma between.
    """
    if bits is not None and not (isinstance(bits, int | np.integer) and 2 <= bits <= 16):
        raise SquashError(f"bits must be a whole number from 2 to 16, not {bits}")
    if calibration is None and not model.is_quantised:
        raise SquashError("the model is not wholly quantised, so it needs calibration images (--calibrate)")
    if model.input_codes:
        if activation:
            raise SquashError("the model's activations are tables of codes, so it takes no --activation")
        scaling = stated_scaling(model.input_shape[2], scale, mean, std)
        coding = kept_coding(model.graph, model.input_codes, model.integer_input, scaling, input_bits)
        return _result(model, model.graph, coding, bits, Report(kept_layers(model.graph)), [])
    units = choose_units(model.graph, activation)
    sample = None if calibration is None else draw(model, calibration)
    coding, notes = choose_coding(model, sample, scale, mean, std, input_bits)
    width = max(int(bits or 0), DEFAULT_BITS) if model.is_quantised else int(bits or DEFAULT_BITS)

    graph, step, origin = model.graph, np.array(coding.step), np.array(coding.origin)
    floats = coding.to_floats(sample.images) if sample else None
    if step.ndim > 1:  # The graph now takes the codes themselves.
        graph = fold_cell_scales(graph, Affine("input", step, origin))
        floats = None if floats is None else ((floats - origin) / step).astype(np.float32)
        step, origin = np.ones(graph.input.channels), np.zeros(graph.input.channels)
    graph = find_weight_steps(graph, width)
    graph = sink_moves(graph)
    graph = hoist_max_pools(graph)
    graph = trim_convs(graph)
    source = Value(graph.input._replace(format=coding.format))
    reference = None if floats is None else float_reference(graph, floats)
    observer = Observer(source, coding.encode(sample.images)) if sample else None
    context = Context(
        graph, width, model.is_quantised, units, reference, observer, model.is_exact and model.is_quantised
    )
    network = lower(context, Tensor(source, Encoding.linear(step, origin)))
    return _result(model, network, coding, bits, context.report, notes)


def _result(
    model: Model, network: Graph, coding: InputCoding, bits: int | None, report: Report, notes: list[str]
) -> Quantised:
    if model.is_quantised:
        unused = "" if bits is None else f", whatever bits = {bits} says"
        notes.append(f"The model is already quantised, so its scales and widths are kept{unused}.")
    if model.softmax:
        notes.append(f"The final {'LogSoftmax' if model.softmax.log else 'Softmax'} is applied on the host.")
    layers = [layer.row() for layer in report.layers]
    return Quantised(network, coding, model.output_layout, model.softmax, layers, notes + report.notes)
