"""From a float model and some images to an integer network, and the host's work on either side of it."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..errors import SquashError
from ..onnx_import import FloatModel
from .activations import choose_units
from .builder import Builder
from .calibration import calibration_size, draw
from .input_grid import choose_coding
from .result import Quantised

__all__ = ["DEFAULT_BITS", "Quantised", "calibration_size", "quantise"]

DEFAULT_BITS = 8


def quantise(
    model: FloatModel,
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
    units = choose_units(model.chain.ops, activation)
    sample = None if calibration is None else draw(model, calibration)
    coding, notes = choose_coding(model, sample, scale, mean, std, input_bits)
    builder = Builder(model, coding, sample, int(bits or DEFAULT_BITS), units)
    network = builder.build()
    if model.is_quantised:
        unused = "" if bits is None else f", whatever bits = {bits} says"
        notes.append(f"The model is already quantised, so its scales and widths are kept{unused}.")
    if softmax := model.chain.softmax:
        notes.append(f"The final {'LogSoftmax' if softmax.log else 'Softmax'} is applied on the host.")
    return Quantised(
        network, coding, model.chain.output, softmax, builder.report.rows, notes + builder.report.notes
    )
