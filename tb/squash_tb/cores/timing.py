"""Finds how a core must be driven, and its latency, by trials that never see the true function."""

from dataclasses import dataclass, replace

import numpy as np

from squash_model.errors import SquashError

from ..harness import Result
from ..launcher import Options, SimulationError
from .core import FIXED, MAX_LATENCY, SINGLE, STREAM, Core, Drive

LONGEST_FOUND = 128  # the most clocks of latency that are found without a handshake
_HELD_CLOCKS = 2 * LONGEST_FOUND + 1
_LIVELY = 4  # With more distinct outputs than this, a core is not being held in reset.


@dataclass(frozen=True)
class Timing:
    drive: Drive
    latency: int  # clocks from an input to its output; the longest, if it varies
    constant: bool  # Every input gave the same output, or X.
    assumed: tuple[str, ...] = ()


def find(core: Core, codes: np.ndarray, options: Options, latency: int | None, hold: int | None) -> Timing:
    """`codes` are a few varied inputs. A given `latency` takes the place of any handshake."""
    for name, clocks, least in (("latency", latency, 0), ("hold", hold, 1)):
        if clocks is not None and not least <= clocks <= MAX_LATENCY:
            raise SquashError(f"--{name} must be from {least} to {MAX_LATENCY:,} clocks, not {clocks}")
    wiring = core.wiring
    core.prepare(options)
    asks, answers = wiring.port("start", "in_valid"), wiring.port("done", "out_valid", "busy")
    if latency is not None:
        drive = Drive(FIXED, latency, hold or (latency + 4 if wiring.port("start") else 1))
        drive, result = _wake(core, codes, drive, options)
        return Timing(drive, latency, _variety(result) <= 1)
    if asks and answers:
        return _by_handshake(core, codes, options, one_at_a_time=hold is not None)
    if start := wiring.port("start"):
        raise SquashError(
            f"no output says when {start}'s work is done: give --port done=NAME or --latency CLOCKS"
        )
    return _by_settling(core, codes, options, hold or 1)


def _by_handshake(core: Core, codes: np.ndarray, options: Options, one_at_a_time: bool) -> Timing:
    wiring = core.wiring
    try:
        drive, alone = _wake(core, codes, Drive(SINGLE), options)
    except SimulationError as error:
        asks, answers = wiring.port("start", "in_valid"), wiring.port("done", "out_valid", "busy")
        if ": hung:" not in str(error):
            raise
        raise SimulationError(
            f"{core.source.top} does not answer {asks} on {answers}. Check --tie and --port, "
            f"or give --latency CLOCKS to leave the handshake out.\n{error}"
        ) from None
    latency = max(waits(alone))
    single = Timing(drive, latency, _variety(alone) <= 1, ("It is given one input at a time.",))
    if one_at_a_time or not (wiring.port("in_valid") and wiring.port("out_valid", "done")):
        return single
    drive = replace(drive, mode=STREAM)
    if not wiring.port("in_ready"):  # Then only a trial tells a pipeline from a core that drops inputs.
        try:
            core.play(codes, drive, replace(options, diagnose=False, waves=False))
        except SimulationError:
            return replace(single, assumed=("It is given one input at a time: back to back, it drops some.",))
    return replace(single, drive=drive, assumed=())


def waits(result: Result) -> list[int]:
    """The shortest and longest latencies of a SINGLE run, among others."""
    return [int(word) for word in result.files["latency.txt"].split()]


def _by_settling(core: Core, codes: np.ndarray, options: Options, hold: int) -> Timing:
    """The latency is how long the output takes to settle after the input steps."""
    top, clocks = core.source.top, _HELD_CLOCKS if core.wiring.port("clock") else 4
    drive, held = _wake(core, np.repeat(codes, clocks), Drive(), options)
    traces = _values(held).reshape(len(codes), clocks)
    moving = np.flatnonzero((traces != traces[:, -1:]).any(0))
    latency = int(moving[-1]) + 1 if len(moving) else 0
    if latency > min(LONGEST_FOUND, clocks - 2):
        raise SquashError(
            f"{top}'s output does not settle within {LONGEST_FOUND} clocks: give --latency CLOCKS"
        )
    drive = replace(drive, latency=latency, hold=hold)
    quiet = replace(options, waves=False)
    if latency and len(differs := np.flatnonzero(_values(core.play(codes, drive, quiet)) != traces[:, -1])):
        pace, x = "clock" if hold == 1 else f"{hold} clocks", codes[differs[0]] * core.input.step
        raise SquashError(
            f"{top}'s output settles {latency} clocks after an input that is held, but with a new input "
            f"every {pace}, x = {x:g} gives another output. If it needs each input held, give "
            f"--hold {latency + 1}. If it is meant to be a pipeline, its stages are out of step: "
            f"--latency {latency} scores it as one"
        )
    return Timing(drive, latency, _variety(held) <= 1)


def _wake(core: Core, codes: np.ndarray, drive: Drive, options: Options) -> tuple[Drive, Result]:
    """A run with the reset's polarity that brings the core to life. That of its name is tried first."""
    quiet = replace(options, diagnose=False, waves=False)
    runs: list[tuple[int, Drive, Result]] = []
    for flipped in (False, True) if core.wiring.port("reset") else (False,):
        tried = replace(drive, reset_flipped=flipped)
        try:
            result = core.play(codes, tried, quiet)
        except SimulationError:
            continue
        runs.append((_variety(result), tried, result))
        if runs[-1][0] > _LIVELY:
            break
    if not runs:  # Again, to raise with waves.
        return drive, core.play(codes, drive, options)
    return max(runs, key=lambda run: run[0])[1:]


def _variety(result: Result) -> int:
    return len(np.unique(result.codes[~result.last]))


def _values(result: Result) -> np.ndarray:
    """The output codes, with X as a value of its own."""
    return np.where(result.last, np.iinfo(np.int64).min, result.codes[:, 0])
