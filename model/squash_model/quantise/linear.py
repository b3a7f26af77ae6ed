"""One convolution or dense layer in integers."""

from dataclasses import dataclass

import numpy as np

from ..graph import Window
from ..onnx_import.ops import Linear
from ..ops.conv import patches
from ..ops.pad import padded
from .meaning import Meaning, is_uniform
from .report import relative
from .weights import fit_weights, round_weights

_MOST_WINDOWS = 1 << 14
_WINDOW_VALUES = 1 << 23


@dataclass(frozen=True, eq=False)
class Evidence:
    """The layer's input on the calibration images."""

    codes: np.ndarray
    truth: np.ndarray  # the float model's


def keeps_steps(op: Linear, source: Meaning) -> bool:
    """Whether the layer's own integer weights can be used, which needs one step for all its inputs."""
    return op.steps is not None and is_uniform(np.abs(source.scale)) and bool(source.scale.all())


def quantise_linear(
    op: Linear, source: Meaning, pad_codes: np.ndarray, bits: int, evidence: Evidence | None, correct: bool
) -> tuple[np.ndarray, Meaning, float | None]:
    """The integer weights, the meaning of their sums, and the relative error that the weights add.

    With `correct`, the sums' mean error on the evidence is taken out of their offset.
    """
    outputs = len(op.weights)
    weights = (op.weights * source.scale).reshape(outputs, -1)  # for codes in place of values
    offset = op.weights.sum((1, 2), dtype=np.float64) @ source.offset
    if evidence:
        inputs, true_inputs = _sample_windows(evidence, op.window, pad_codes)
        truth = _product(true_inputs, op.weights.reshape(outputs, -1))
        unrounded = _product(inputs, weights) + offset
    if op.steps is not None and keeps_steps(op, source):
        steps = op.steps * abs(source.scale[0])
        codes = np.rint(weights / steps[:, None])
    elif evidence and correct:
        codes, steps = fit_weights(weights, bits, inputs, truth - unrounded)
    else:
        codes, steps = round_weights(weights, bits)
    error = None
    if evidence:
        sums = _product(inputs, codes) * steps + offset
        if correct:
            # A few samples give a poor mean, so trust it less.
            correction = (truth - sums).sum(0) / (len(sums) + 2)
            offset, sums = offset + correction, sums + correction
        error = relative(sums - unrounded, truth)
    return codes.astype(np.int64).reshape(op.weights.shape), Meaning.of(steps, offset), error


def _product(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """rows @ weights.T in float64, without a float64 copy of all the rows."""
    matrix = weights.T.astype(np.float64, copy=False)
    return np.concatenate([part @ matrix for part in np.array_split(rows, -(-rows.size // (1 << 20)))])


def _sample_windows(
    evidence: Evidence, window: Window, pad_codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same random windows of the codes and of the truth, [windows, cells]."""
    views = [
        patches(padded(values, window.pads, fill, values.dtype.type), window)
        for values, fill in ((evidence.codes, pad_codes), (evidence.truth, 0 * pad_codes))
    ]
    positions, cells = int(np.prod(views[0].shape[:3])), int(np.prod(views[0].shape[3:]))
    count = min(positions, _MOST_WINDOWS, max(_WINDOW_VALUES // cells, len(evidence.codes)))
    chosen = np.unravel_index(
        np.sort(np.random.default_rng(0).choice(positions, count, replace=False)), views[0].shape[:3]
    )
    return views[0][chosen].reshape(count, cells), views[1][chosen].reshape(count, cells)
