"""Integer weights that give nearly the float layer's sums on the calibration images.

Each weight is rounded in turn, and its error is made up by the weights not yet rounded, as far as their
inputs are correlated with its own (the idea known as GPTQ). Before that, a ridge regression moves the weights
to undo what they can of the earlier layers' errors.
"""

import numpy as np

_BLOCK = 1024  # weights of one output that compensate for each other
_FACTORS = np.geomspace(1, 1 / 6, 24)


def round_weights(weights: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest codes [outputs, inputs], and each output's step."""
    steps = _choose_steps(weights, np.ones(weights.shape[1]), bits)
    return _nearest(weights / steps[:, None], bits), steps


def fit_weights(
    weights: np.ndarray, bits: int, inputs: np.ndarray, residual: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same, given `inputs` [samples, inputs], and the true sums less inputs @ weights.T."""
    samples, count = inputs.shape
    variance = inputs.var(0, dtype=np.float64)
    if 16 * samples < min(count, _BLOCK) or samples < 16 or count > 64 * _BLOCK or not variance.any():
        return round_weights(weights, bits)
    # The fewer the samples, the less their correlations are believed.
    damping = variance.mean() * (0.003 + 0.1 * min(count, _BLOCK) / samples)
    steps = _choose_steps(weights, variance + damping, bits)
    codes, residual = np.empty_like(weights), residual - residual.mean(0)
    for block in np.array_split(np.arange(count), -(-count // _BLOCK)):
        block = block[np.argsort(variance[block], kind="stable")]
        centred = inputs.take(block, axis=1).astype(np.float64)
        centred -= centred.mean(0)
        covariance = centred.T @ centred / samples + damping * np.eye(len(block))
        wanted = weights[:, block].T + np.linalg.solve(covariance, centred.T @ residual / samples)
        codes[:, block] = _round_in_turn(wanted / steps, covariance, bits).T
        residual -= centred @ (codes[:, block] * steps[:, None] - weights[:, block]).T
    return codes, steps


def _nearest(values: np.ndarray, bits: int) -> np.ndarray:
    top = 2 ** (bits - 1) - 1
    return np.rint(values).clip(-top, top)


def _choose_steps(weights: np.ndarray, variance: np.ndarray, bits: int) -> np.ndarray:
    """The step with the least error in the sums. It may clip an output's few largest weights."""
    peaks = np.abs(weights).max(1)
    full = np.where(peaks > 0, peaks, peaks.max() or 1) / (2 ** (bits - 1) - 1)
    if bits > 6:
        return full
    ratios, errors = (weights / full[:, None]).astype(np.float32), []
    for factor in _FACTORS.tolist():
        errors.append(np.square(ratios - _nearest(ratios / factor, bits) * factor) @ variance)
    return full * _FACTORS[np.argmin(errors, axis=0)]


def _round_in_turn(wanted: np.ndarray, covariance: np.ndarray, bits: int) -> np.ndarray:
    """Round [inputs, outputs], last first. With covariance = L L', each choice minimises a term of L'e."""
    factor = np.linalg.cholesky(covariance)
    feedback = np.ascontiguousarray((factor / np.diag(factor)).T)
    codes, errors = np.empty(wanted.shape), np.empty(wanted.shape)
    for index in reversed(range(len(wanted))):
        codes[index] = _nearest(wanted[index] + feedback[index, index + 1 :] @ errors[index + 1 :], bits)
        errors[index] = wanted[index] - codes[index]
    return codes
