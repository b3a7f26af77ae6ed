"""Compares what the RTL gave with what the model expects."""

from collections.abc import Sequence

import numpy as np

from .harness import origin
from .launcher import Options, SimulationError
from .playback import Moment, Playback, listed


def first_mismatch(
    expected: np.ndarray,
    actual: np.ndarray,
    inputs: np.ndarray | None = None,
    first: int = 0,
    clocks: Sequence[int] | None = None,
) -> str | None:
    """The first bad sample in words, or None. `actual` is read in `expected`'s shape.

    `inputs` holds the input of each sample, and `clocks` the clock of each beat. `first` is the index, in a
    longer run, of `expected[0]`. If `actual` is a harness's result, or a view of one, the input and the clock
    come from that run, which is played again with waves round the sample.
    """
    if np.size(actual) != np.size(expected):
        return f"expected {np.size(expected)} values, got {np.size(actual)}"
    expected, actual = np.asarray(expected), np.reshape(actual, np.shape(expected))
    bad = np.flatnonzero(actual != expected)
    if not len(bad):
        return None
    at = np.unravel_index(bad[0], actual.shape)
    cause = None if inputs is None else f"input {np.ravel(inputs)[bad[0]]}"
    clock = None if clocks is None else clocks[int(bad[0]) * len(clocks) // actual.size]
    waves = ""
    if (run := origin(actual)) and run.options.diagnose:
        moment, traced, waves = _trace(run, expected, actual, first)
        cause, clock = cause or traced, moment.clock

    words = f"the first bad sample is {[int(at[0]) + first, *map(int, at[1:])]}"
    words += " by frame, row, column and channel" if actual.ndim == 4 else ""
    words += f" ({cause})" if cause else ""
    words += "" if clock is None else f" at clock {clock}"
    words += f": expected {expected[at]}, actual {actual[at]}"
    return f"{len(bad)} of {actual.size} values differ; {words}{waves}"


def check_equal(
    name: str, expected: np.ndarray, actual: np.ndarray, options: Options, inputs: np.ndarray | None = None
) -> None:
    """Raise, with the seed and the replay command, unless every sample is as expected."""
    if mismatch := first_mismatch(expected, actual, inputs):
        raise SimulationError(options.explain(f"{name}: {mismatch}"))


def _trace(run: Playback, expected: np.ndarray, view: np.ndarray, first: int) -> tuple[Moment, str, str]:
    """When the first bad sample came out, its input in words, and the line that names its waves."""
    actual = view.base
    assert actual is not None
    wanted = actual.copy()  # The whole run's codes, with `expected` laid over the part that `view` shows.
    offset = view.ctypes.data - actual.ctypes.data
    np.ndarray(view.shape, view.dtype, wanted, offset, view.strides)[...] = expected
    bad = wanted != actual
    beat, lane = divmod(int(np.argmax(bad)), run.sink.lanes)
    moment, inputs = run.reach(beat), run.inputs

    if view.ndim > 2 and view.size == actual.size and inputs.size % len(view) == 0:
        frame = beat * len(view) // len(actual)
        name, codes = f"input frame {first + frame}:", inputs.reshape(len(view), -1)[frame]
    elif inputs.size == actual.size:
        name, codes = "input", inputs.ravel()[[beat * run.sink.lanes + lane]]
    elif len(inputs) % len(actual) == 0:
        name, codes = "input", inputs.reshape(len(actual), -1)[beat]
    else:
        name, codes = "the latest input was", inputs[max(moment.sent - 1, 0)]
    return moment, f"{name} {listed(codes)}", "\n" + run.record(moment.tick, wanted, bad)
