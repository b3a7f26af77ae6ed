"""Scores one core from start to end: read it, wire it, time it, and measure its error."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from squash_model.errors import SquashError
from squash_model.fixed import QFormat

from ..launcher import Options, SimulationError
from . import ports, source, timing
from .core import Core
from .errors import Errors, Truth, measure
from .stimulus import Span

_PROBES = 48
_ROLES = {
    "x": "is the input",
    "y": "is the output",
    "clock": "is the clock",
    "reset": "is the reset, active {}",
    "enable": "is an enable, held {}",
    "in_valid": "offers an input",
    "in_ready": "takes it",
    "out_valid": "marks an output",
    "out_ready": "is held high",
    "start": "is pulsed for each input",
    "done": "rises with each output",
    "busy": "is high while it works",
}
_PERIOD_NS = 1000  # long enough for any delay that a source models
_STEPS_OF_LIFE = 4  # A function that moves by more output steps than this cannot be scored by a constant.


@dataclass(frozen=True)
class Job:
    """What is known of a core. The rest is found, or asked for."""

    files: Sequence[Path]
    truth: Truth
    input: QFormat
    output: QFormat
    between: tuple[float, float] | None = None
    top: str | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    ties: Mapping[str, object] = field(default_factory=dict)
    ports: Mapping[str, str] = field(default_factory=dict)
    include: Sequence[Path] = ()
    defines: Sequence[str] = ()
    latency: int | None = None
    hold: int | None = None
    max_error: float | None = None

    @property
    def span(self) -> Span:
        return Span.of(self.input, self.between)


@dataclass(frozen=True)
class Score:
    core: Core
    errors: Errors
    assumed: list[str]  # in sentences

    @property
    def latency(self) -> int:
        return max(self.errors.latencies)


def score(job: Job, options: Options) -> Score:
    """Raises if the core cannot be scored at all. A core that merely fails has `errors.failure`."""
    for form in (job.input, job.output):
        if form.width == 64 and not form.signed:
            raise SquashError(f"{form} is too wide: an unsigned format has at most 63 bits")
    span, truth = job.span, partial(_finite, job.truth)
    probes = np.append(span.draw(_PROBES, options.seed), [span.low, span.high, span.low])
    truth(np.append(probes, np.clip(0, span.low, span.high)) * job.input.step)  # before any build

    widths = job.input.width, job.output.width
    found = source.read(job.files, widths, job.top, job.parameters, job.include, job.defines)
    try:
        wiring = ports.wire(found, (job.input, job.output), job.ports, job.ties)
    except SquashError:
        if found.syntax_errors:  # They may have hidden a port.
            raise SquashError(f"{found.top} does not build:\n{found.syntax_errors}") from None
        raise
    core = Core(found, wiring, job.input, job.output)
    options = replace(options, label=found.top, period=_PERIOD_NS, x_as=0)
    try:
        timed = timing.find(core, probes, options, job.latency, job.hold)
        if timed.constant and job.between:  # Only a change of the output can show the latency.
            wider = np.append(probes, Span.of(job.input).draw(_PROBES, options.seed))
            timed = timing.find(core, wider, options, job.latency, job.hold)
        assumed = [*found.assumed, *_wiring_in_words(core, timed, job), *timed.assumed]
        if timed.constant:
            _refuse_dead(core, timed, probes, truth, options, assumed)
        errors = measure(core, timed, span, truth, job.max_error, options)
    except TimeoutError:
        raise SimulationError(
            f"{found.top} hangs: simulated time stood still for {options.watchdog:g} s. "
            "Look for an endless loop or a combinational one; if it is only slow, raise --timeout"
        ) from None
    except SimulationError as error:
        if re.search(r"\$readmem.*(not found|Unable to open)", cause := str(error).splitlines()[0]):
            raise SimulationError(
                f"{cause}\nGive the file with the sources, or its folder with --include"
            ) from None
        raise
    if errors.worst is None:
        raise SimulationError(
            f"{found.top} never drives {core.wiring.port('y')}: it is X or Z on every input"
        )
    return Score(core, errors, assumed)


def _finite(truth: Truth, x: np.ndarray) -> np.ndarray:
    if len(bad := np.flatnonzero(~np.isfinite(y := truth(x)))):
        raise SquashError(
            f"the function is {y[bad[0]]} at x = {x[bad[0]]:.10g}: keep to its domain with --between LOW HIGH"
        )
    return y


def _refuse_dead(
    core: Core, timed: timing.Timing, probes: np.ndarray, truth: Truth, options: Options, assumed: list[str]
) -> None:
    """For a core that gave one output for every probe."""
    result = core.play(probes, timed.drive, replace(options, waves=False))
    outputs, unknown = result.codes[:, 0], result.last
    if options.simulator == "verilator":
        unknown = core.follows_x(probes, outputs, timed.drive, options)
    if unknown.all():
        fault = "it is X or Z on every input tried"
    elif np.ptp(core.output.clip(truth(probes * core.input.step))) > _STEPS_OF_LIFE * core.output.step:
        fault = f"it stays at {outputs[~unknown][0] * core.output.step:g} on every input tried"
    else:
        return
    advice = "Check --tie and --port against what was assumed:"
    raise SimulationError(
        "\n  ".join([f"{core.source.top} never drives {core.wiring.port('y')}: {fault}. {advice}", *assumed])
    )


def _wiring_in_words(core: Core, timed: timing.Timing, job: Job) -> list[str]:
    wiring, words = core.wiring, []
    for port in (each.name for each in core.source.ports if each.name in wiring.roles):
        role, low = wiring.roles[port], ports.active_low(port)
        if role == "reset":
            low = low != timed.drive.reset_flipped
        words.append(f"{port} {_ROLES[role].format('low' if low else 'high')}")
    sentences = [f"Ports: {'; '.join(words)}."]
    if sidebands := [port for port in wiring.ties if port not in job.ties]:
        sentences.append(f"Tied off, as AXI4-Stream's defaults: {', '.join(sidebands)}.")
    if wiring.ignored:
        sentences.append(f"Left open: {', '.join(wiring.ignored)}.")
    return sentences
