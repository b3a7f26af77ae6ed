"""Plays every input through a core, a batch at a time, and totals its error against the true function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from squash_model.fixed import QFormat

from ..harness import Result, origin
from ..launcher import Options
from ..parallel import run_all
from .core import SINGLE, Core
from .stimulus import Span
from .timing import Timing, waits

Truth = Callable[[np.ndarray], np.ndarray]
SHUFFLED = 4096  # inputs of each batch that are played again in random order
_BATCH_CLOCKS = {"verilator": 1 << 21, "icarus": 1 << 18}
_COLUMNS = 1024  # of the curve
_X_TRIAL = 1 << 16  # inputs of a batch on which Verilator first looks for X


@dataclass(frozen=True)
class Sample:
    """One input, with its output and the truth, as real values."""

    code: int
    x: float
    y: float
    truth: float

    def __str__(self) -> str:
        return f"x = {self.x:.10g} (code {self.code}) gives {self.y:.8g}, and the truth is {self.truth:.8g}"


@dataclass(frozen=True)
class Batch:
    """`count` rising codes, and then some of them again in random order."""

    codes: np.ndarray
    count: int
    result: Result
    unknown: np.ndarray  # which outputs hold an X or Z


@dataclass
class Errors:
    """Running totals. An output with an X in it counts only in `unknown`."""

    inputs: int = 0
    max_error: float = -1.0
    worst: Sample | None = None
    total_error: float = 0.0  # with each input weighted by the codes that it stands for
    total_weight: float = 0.0
    rises: int = 0
    falls: int = 0
    backward: int = 0  # steps against the function's own direction
    first_backward: float | None = None
    unknown: int = 0
    unsteady: int = 0  # inputs that gave another output in random order
    unreachable: int = 0  # inputs whose truth lies over a step outside the output's range
    truth_range: tuple[float, float] = (np.inf, -np.inf)
    latencies: set[int] = field(default_factory=set)
    columns: list[np.ndarray] = field(default_factory=list)  # rows of x, y, truth, least and greatest error
    failure: str | None = None  # the first X or error over the limit, with its waves
    _last: np.ndarray = field(default_factory=lambda: np.empty((3, 0)))  # x, y and truth before this batch

    def add(self, x: np.ndarray, y: np.ndarray, truth: np.ndarray, weights: np.ndarray, column: int) -> None:
        """Known outputs for rising inputs. Each `column` of them makes one column of the curve."""
        error = y - truth
        self.total_error += float(np.abs(error) @ weights)
        self.total_weight += float(weights.sum())
        self.truth_range = min(self.truth_range[0], truth.min()), max(self.truth_range[1], truth.max())
        starts = np.arange(0, len(x), column)
        bounds = np.minimum.reduceat(error, starts), np.maximum.reduceat(error, starts)
        self.columns.append(np.stack([x[starts], y[starts], truth[starts], *bounds], 1))

        dy, dtruth = np.diff(y, prepend=self._last[1]), np.diff(truth, prepend=self._last[2])
        self.rises += int(np.count_nonzero(dy > 0))
        self.falls += int(np.count_nonzero(dy < 0))
        backward = np.flatnonzero(dy * dtruth < 0)
        self.backward += len(backward)
        if len(backward) and self.first_backward is None:
            self.first_backward = float(x[backward[0] + len(x) - len(dy)])
        self._last = np.stack([x[-1:], y[-1:], truth[-1:]])


def measure(
    core: Core, timing: Timing, span: Span, truth: Truth, limit: float | None, options: Options
) -> Errors:
    """Score `core` on `span`. An X, or an error over `limit`, is a failure."""
    codes = span.codes(options.seed)
    clocks_each = timing.latency + 5 if timing.drive.mode == SINGLE else timing.drive.hold
    size = max(_BATCH_CLOCKS[options.simulator] // clocks_each, 1 << 14)
    starts = range(0, len(codes), size)
    errors = Errors(latencies={timing.latency})
    runs = run_all(
        partial(_play, core, timing, options),
        _batches(codes, size, options.seed),
        progress="Simulating" if len(starts) > 1 else None,
        total=len(starts),
        ahead=1,
    )
    for start, batch in zip(starts, runs, strict=True):
        rising = slice(batch.count)
        weights = np.ones(batch.count) if isinstance(codes, range) else _gaps(codes)[start : start + size]
        x, y = batch.codes * core.input.step, batch.result.codes[:, 0] * core.output.step
        wanted = truth(x)
        error = np.where(batch.unknown, -1, np.abs(y - wanted))
        if error[at := int(error.argmax())] > errors.max_error:
            errors.max_error = float(error[at])
            errors.worst = Sample(int(batch.codes[at]), float(x[at]), float(y[at]), float(wanted[at]))
        known = ~batch.unknown[rising] if batch.unknown.any() else slice(None)
        if not batch.unknown[rising].all():
            column = -(-len(codes) // _COLUMNS)
            errors.add(x[rising][known], y[rising][known], wanted[rising][known], weights[known], column)

        errors.inputs += batch.count
        errors.unknown += int(batch.unknown[rising].sum())
        errors.unreachable += _outside(core.output, wanted[rising])
        earlier = np.searchsorted(batch.codes[rising], batch.codes[batch.count :])
        errors.unsteady += int(np.count_nonzero(y[earlier] != y[batch.count :]))
        if timing.drive.mode == SINGLE:
            errors.latencies |= set(waits(batch.result))
        bad = batch.unknown if limit is None else batch.unknown | (error > limit)
        if errors.failure is None and bad.any():
            errors.failure = _failure(core, batch, wanted, bad, options)
    return errors


def _batches(codes: range | np.ndarray, size: int, seed: int) -> Iterator[tuple[int, np.ndarray, int]]:
    rng = np.random.default_rng(seed)
    for start in range(0, len(codes), size):
        part = codes[start : start + size]
        rising = part.start + np.arange(len(part)) if isinstance(part, range) else part
        yield start // size, np.append(rising, rng.choice(rising, min(SHUFFLED, len(rising)))), len(rising)


def _play(core: Core, timing: Timing, options: Options, job: tuple[int, np.ndarray, int]) -> Batch:
    number, codes, count = job
    options = replace(options, label=f"{options.label}-part{number}") if number else options
    result = core.play(codes, timing.drive, options)
    unknown, outputs = result.last, result.codes[:, 0]
    if options.simulator == "verilator":
        # An X shows as a jump, or lies among its like. If a trial finds one, all are tried.
        jumps = np.flatnonzero(np.abs(np.diff(outputs[:count], 2)) > 2)[:_X_TRIAL] + 1
        trial = np.union1d(np.arange(0, count, -(-count // _X_TRIAL)), np.append(jumps, count - 1))
        if (
            len(trial) < count
            and not core.follows_x(codes[trial], outputs[trial], timing.drive, options).any()
        ):
            return Batch(codes, count, result, unknown)
        unknown = core.follows_x(codes, outputs, timing.drive, options)
    return Batch(codes, count, result, unknown)


def _gaps(codes: np.ndarray) -> np.ndarray:
    """How many codes each of a sample stands for."""
    return np.gradient(codes.astype(np.float64))


def _outside(form: QFormat, values: np.ndarray) -> int:
    return int(
        np.count_nonzero((values < (form.min - 1) * form.step) | (values > (form.max + 1) * form.step))
    )


def _failure(core: Core, batch: Batch, wanted: np.ndarray, bad: np.ndarray, options: Options) -> str:
    at, form = int(bad.argmax()), core.output
    code = int(batch.codes[at])
    x, y = code * core.input.step, batch.result.codes[at, 0] * form.step
    words = str(Sample(code, x, y, wanted[at]))
    if batch.unknown[at]:
        words = f"x = {x:.10g} (code {code}) gives X or Z"
    if options.diagnose and (run := origin(batch.result.codes)):
        moment = run.reach(at)
        nearest = np.rint(form.clip(wanted) / form.step).astype(np.int64)
        words += f", at clock {moment.clock}\n{run.record(moment.tick, nearest[:, None], bad[:, None])}"
    return words
