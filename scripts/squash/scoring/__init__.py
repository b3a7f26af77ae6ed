"""`squash score`: anyone's Verilog for a function, against numpy."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from squash_model import targets, units
from squash_model.errors import SquashError
from squash_model.files import discard
from squash_model.fixed import QFormat
from squash_model.units import truth
from squash_tb.cores import job as scoring
from squash_tb.cores.job import Job, Score
from squash_tb.cores.stimulus import PLAYED_IN_FULL
from squash_tb.options import Options

from ..progress import working
from .results import RESULT_FILES, write_results

File = Path | str
WATCHDOG_SECONDS = 15


def score(
    files: File | Sequence[File],
    function: str | truth.Curve,
    in_format: str,
    out_format: str,
    *,
    top: str | None = None,
    ties: Mapping[str, object] | None = None,
    between: tuple[float, float] | None = None,
    max_error: float | None = None,
    parameters: Mapping[str, object] | None = None,
    ports: Mapping[str, str] | None = None,
    include: Sequence[File] = (),
    defines: Sequence[str] = (),
    latency: int | None = None,
    hold: int | None = None,
    saturate: bool = False,
    synth: str | None = None,
    simulator: str = "verilator",
    seed: int = 1,
    waves: bool = False,
    timeout: float = WATCHDOG_SECONDS,
    out: File | None = None,
) -> dict[str, Any]:
    """The core's error and latency. It passes if no output is X and the error is at most `max_error`.

    `function` is a name, "FILE.py:NAME" or a numpy function. `synth` names a family to measure area on.
    With `out`, score.json and report.html go into that folder.
    """
    if out is not None:
        discard(*(Path(out, name) for name in RESULT_FILES))
    if not (max_error is None or max_error >= 0) or not timeout > 0:
        raise SquashError("--max-error must be 0 or more, and --timeout more than 0")
    if isinstance(function, str) and function.removeprefix("sq_") in units.FUNCTIONS:
        function = units.describe(function.removeprefix("sq_")).stands_for
    true, formats = truth.find(function), (QFormat.parse(in_format), QFormat.parse(out_format))
    family = synth and targets.family(synth).name

    def saturated(x: np.ndarray) -> np.ndarray:
        return formats[1].clip(true(x))

    job = Job(
        [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)],
        saturated if saturate else true,
        *formats,
        between=between,
        top=top,
        parameters=parameters or {},
        ties=ties or {},
        ports=ports or {},
        include=[Path(folder) for folder in include],
        defines=defines,
        latency=latency,
        hold=hold,
        max_error=max_error,
    )
    replay = ""
    if isinstance(function, str):
        settings = {"function": function, "sim": simulator, "seed": seed, "folder": out}
        replay = _replay(job, settings, saturate)
    options = Options(
        simulator, waves, seed=seed, out=Path(out or "build/score"), replay=replay, watchdog=timeout
    )
    with working(f"Scoring on {simulator}"):
        scored = scoring.score(job, options)

    failure = _failure(job, scored)
    result = {
        "passed": failure is None,
        "failure": failure and options.explain(failure),
        "top": scored.core.source.top,
        "function": true.name,
        "in": str(job.input),
        "out": str(job.output),
        "simulator": simulator,
        "seed": seed,
        **_figures(job, scored),
        "assumed": scored.assumed,
        "notes": _notes(job, scored),
    }
    if family:
        from .rivals import beside_ours  # Slow to load.

        with working(f"Synthesising for {family}"):
            result["area"] = beside_ours(job, scored, true, family, options)
    if out is not None:
        write_results(result, scored.errors, max_error, Path(out))
    return result


def _figures(job: Job, scored: Score) -> dict[str, Any]:
    errors, step, span = scored.errors, job.output.step, job.span
    assert errors.worst is not None
    average = errors.total_error / errors.total_weight
    return {
        "between": [span.low * job.input.step, span.high * job.input.step],
        "inputs": errors.inputs,
        "every_code": span.size <= PLAYED_IN_FULL,
        "max_error": errors.max_error,
        "max_error_steps": errors.max_error / step,
        "average_error": average,
        "average_error_steps": average / step,
        "worst_input": errors.worst.x,
        "worst_input_code": errors.worst.code,
        "worst_output": errors.worst.y,
        "worst_truth": errors.worst.truth,
        "monotonic": not (errors.rises and errors.falls),
        "backward_steps": errors.backward,
        "first_backward_input": errors.first_backward,
        "x_outputs": errors.unknown,
        "latency": scored.latency,
        "shortest_latency": min(errors.latencies),
    }


def _failure(job: Job, scored: Score) -> str | None:
    errors, faults = scored.errors, []
    if errors.failure is None:
        return None
    if errors.unknown:
        faults.append(f"{errors.unknown:,} of {errors.inputs:,} outputs hold an X or Z")
    if job.max_error is not None and errors.max_error > job.max_error:
        faults.append(f"the max error is {errors.max_error:.6g}, over the limit of {job.max_error:g}")
    what = " and ".join(faults) or "an output is X or Z when the inputs come in random order"
    return f"{scored.core.source.top}: {what}. The first bad sample: {errors.failure}"


def _notes(job: Job, scored: Score) -> list[str]:
    errors, notes = scored.errors, []
    if errors.unsteady:
        notes.append(
            f"The output depends on earlier inputs: {errors.unsteady:,} inputs gave another one when "
            "played again in random order. The max error counts both."
        )
    if errors.unreachable:
        notes.append(
            f"On {errors.unreachable:,} inputs the function lies outside {job.output}, which counts as "
            "error. --saturate clips it to that range, and --between leaves those inputs out."
        )
    if errors.max_error > (errors.truth_range[1] - errors.truth_range[0]) / 2 > job.output.step:
        notes.append("The error is over half the function's range: check the formats and their signs.")
    return notes


def _replay(job: Job, settings: Mapping[str, object], saturate: bool) -> str:
    given = {"in": job.input, "out": job.output, "top": job.top, "latency": job.latency, "hold": job.hold}
    pairs = [*settings.items(), *given.items(), ("max-error", job.max_error)]
    pairs += [("include", folder) for folder in job.include] + [("define", name) for name in job.defines]
    for option, values in (("parameter", job.parameters), ("tie", job.ties), ("port", job.ports)):
        pairs += [(option, f"{name}={value}") for name, value in values.items()]
    words = ["squash", "score", *map(str, job.files)]
    for option, value in pairs:
        words += [] if value is None else [f"--{option}", str(value)]
    if job.between:
        words += ["--between", *(np.format_float_positional(float(end), trim="-") for end in job.between)]
    return shlex.join([*words, *(["--saturate"] if saturate else []), "--waves"])
