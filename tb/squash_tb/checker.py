"""Compares what the RTL gave with what the model expects."""

from collections.abc import Sequence

import numpy as np

from .launcher import Options, SimulationError


def first_mismatch(
    expected: np.ndarray,
    actual: np.ndarray,
    inputs: np.ndarray | None = None,
    first: int = 0,
    clocks: Sequence[int] | None = None,
) -> str | None:
    """The first bad sample in words, or None. `actual` is read in `expected`'s shape.

    `inputs` holds the input of each sample, and `clocks` the clock of each beat.
    `first` is the index, in a longer run, of `expected[0]`.
    """
    if np.size(actual) != np.size(expected):
        return f"expected {np.size(expected)} values, got {np.size(actual)}"
    actual = np.reshape(actual, np.shape(expected))
    bad = np.flatnonzero(actual != expected)
    if not len(bad):
        return None
    at = np.unravel_index(bad[0], actual.shape)
    index = [int(at[0]) + first, *map(int, at[1:])]
    cause = "" if inputs is None else f" (input {np.ravel(inputs)[bad[0]]})"
    cause += " (frame, row, column, channel)" if actual.ndim == 4 else ""
    when = "" if clocks is None else f" at clock {clocks[bad[0] * len(clocks) // actual.size]}"
    return (
        f"{len(bad)} of {actual.size} values differ; the first bad sample is {index}{cause}{when}: "
        f"expected {expected[at]}, actual {actual[at]}"
    )


def check_equal(
    name: str, expected: np.ndarray, actual: np.ndarray, options: Options, inputs: np.ndarray | None = None
) -> None:
    """Raise, with the seed and the replay command, unless every sample is as expected."""
    if mismatch := first_mismatch(expected, actual, inputs):
        raise SimulationError(options.explain(f"{name}: {mismatch}"))
