"""The scoreboard: the RTL's outputs against the bit-exact numpy model, and against floating point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .checker import first_mismatch
from .options import Options


@dataclass
class Scoreboard:
    """Running totals over any number of batches. It knows nothing of simulators or signals."""

    frames: int = 0  # samples or frames compared: the length of the first axis
    mismatches: int = 0
    failure: str | None = None  # the first mismatch, in words
    values: int = 0  # measured against floating point
    max_error: float = 0.0
    total_error: float = 0.0

    def compare(
        self,
        expected: np.ndarray,
        actual: np.ndarray,
        options: Options | None = None,
        *,
        inputs: np.ndarray | None = None,
        clocks: Sequence[int] | None = None,
        first: int = 0,
    ) -> None:
        """Codes against the model's, with `first_mismatch`'s settings. `options` adds the replay."""
        self.frames += len(expected)
        if np.size(actual) == np.size(expected):
            self.mismatches += int(np.sum(np.reshape(actual, expected.shape) != expected))
        else:
            self.mismatches += expected.size
        if not self.failure and (mismatch := first_mismatch(expected, actual, inputs, first, clocks)):
            self.failure = options.explain(mismatch) if options else mismatch

    def measure(self, values: np.ndarray, truth: np.ndarray) -> None:
        """Real values against floating point."""
        error = np.abs(values.astype(np.float64) - truth)
        self.values += error.size
        self.max_error = max(self.max_error, float(error.max()))
        self.total_error += float(error.sum())

    def check(self, max_error: float = np.inf) -> None:
        """Fail the test on a mismatch, on an error over `max_error`, or if nothing was scored."""
        assert self.frames or self.values, "the scoreboard was given nothing"
        assert not self.failure, self.failure
        assert self.max_error <= max_error, f"the max error is {self.max_error:.3g}, over {max_error:.3g}"
