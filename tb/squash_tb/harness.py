"""Bulk data through any stream module, by way of the Verilog harness."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .bus import Bus
from .launcher import Dut, Options, SimulationError, build
from .playback import Playback, in_harness, listed

_PASSED, _HUNG = 1, 2
_FAULTS = {
    2: "hung: nothing moved for {patience} clocks",
    3: "an output is X or Z",
    4: "a beat changed or was withdrawn before it was taken",
    5: "more beats came out than the {out_beats} expected",
}
_origins: dict[int, Playback] = {}  # by the id of a result's codes, for as long as those live


@dataclass(frozen=True)
class Stalls:
    """The chance that the source is idle and that the sink is busy, in spells of about `spell` clocks."""

    idle: float = 0.0
    busy: float = 0.0
    spell: int = 1
    waits: bool = False  # the sink raises tready only after it has seen tvalid, as AXI4-Stream allows


NO_STALLS = Stalls()
RANDOM_STALLS = Stalls(0.25, 0.25, spell=3)
STALL_PATTERNS = {
    "none": NO_STALLS,
    "random": RANDOM_STALLS,
    "slow_source": Stalls(0.85, 0.0),
    "slow_sink": Stalls(0.0, 0.85),
    "long_spells": Stalls(0.5, 0.5, spell=60),
    "waiting_sink": Stalls(0.5, 0.25, spell=3, waits=True),
}


@dataclass(frozen=True)
class Result:
    codes: np.ndarray  # [beats, lanes]
    last: np.ndarray  # tlast of each beat
    frame_ends: np.ndarray  # the clock, counted from reset, of the last beat of each `out_frame` beats
    clocks: int
    frame_errors: int  # how often frame_error rose
    fewest_held: int  # the least of beats in minus beats out, over the clocks on which a beat was refused
    files: Mapping[str, bytes]  # the .txt files that the simulation wrote

    @property
    def clocks_per_frame(self) -> float:
        """The sustained rate: the mean time between the ends of the later frames. Needs two frames."""
        ends = self.frame_ends[:-1] if len(self.frame_ends) > 3 else self.frame_ends  # The last has no rival.
        later = ends[(len(ends) - 1) // 2 :]
        return float(np.diff(later).mean())


def prepare(dut: Dut, source: Bus, sink: Bus, options: Options) -> None:
    """Build `dut` inside the harness, ahead of the runs that will use it."""
    build(in_harness(dut, source, sink, options), _labelled(dut, options))


def origin(view: np.ndarray) -> Playback | None:
    """The run that gave `view`, if that is a view of a `Result`'s codes."""
    return _origins.get(id(view.base)) if view.dtype == np.int64 else None


def stream(
    dut: Dut,
    source: Bus,
    sink: Bus,
    codes: np.ndarray,
    options: Options,
    *,
    out_beats: int | None = None,
    in_frame: int | None = None,
    out_frame: int | None = None,
    last: np.ndarray | None = None,
    stalls: Stalls = NO_STALLS,
    patience: int = 2000,
    drain: int = 100,
    reset_at: int = 0,
    variation: int = 0,
) -> Result:
    """Play `codes`, `source.lanes` a beat, and collect `out_beats` beats: by default, as many as went in.

    tlast is `last`, or else ends every `in_frame` beats. The run fails if nothing moves for `patience`
    clocks, on X, on a broken handshake, or if a further beat comes within `drain` clocks of the end.
    With `reset_at`, a reset cuts in at that clock and the run starts over. Each `variation` of a seed
    stalls differently.
    """
    beats = np.size(codes) // source.lanes
    out_beats = beats if out_beats is None else out_beats
    if last is None:
        last = np.zeros(beats, bool)
        last[(in_frame or beats) - 1 :: in_frame or beats] = True

    settings: dict[str, float] = {
        "in_beats": beats,
        "out_beats": out_beats,
        "mark_every": out_frame or out_beats,
    }
    settings |= {
        "patience": patience,
        "drain": drain,
        "reset_at": reset_at,
        "stall_seed": options.seed + (variation << 31),
    }
    settings["waits"] = int(stalls.waits)
    chances = {"idle": stalls.idle, "busy": stalls.busy, "hold": 1 - 1 / stalls.spell}
    settings |= {name: min(round(256 * chance), 255) for name, chance in chances.items()}

    run = Playback(dut, source, sink, source.records(codes, last), settings, _labelled(dut, options))
    counters, files = run.play()
    if counters["verdict"] != _PASSED:
        where = "at clock {clocks}, after {sent} of {in_beats} beats in and {received} of {out_beats} out"
        fault = f"{_FAULTS[counters['verdict']]}, {where}".format(**settings, **counters)
        if counters["sent"] < beats:
            fault += f"; the next input is {listed(run.inputs[counters['sent']])}"
        if options.diagnose:
            fault += "\n" + run.record(counters["moved_at" if counters["verdict"] == _HUNG else "ticks"])
        raise SimulationError(options.explain(f"{run.options.label}: {fault}"))
    size = 4 * (sink.width // 32 + 1)
    recorded = np.frombuffer(files["out.bin"], np.uint8, out_beats * size).reshape(out_beats, size)
    outputs = np.require(sink.unpack(recorded), requirements=["OWNDATA", "C_CONTIGUOUS"])
    _origins[id(outputs)] = run
    weakref.finalize(outputs, _origins.pop, id(outputs))
    return Result(
        codes=outputs.view(),
        last=(recorded[:, sink.width // 8] >> (sink.width % 8) & 1).astype(bool),
        frame_ends=np.array(files["marks.txt"].split(), np.int64),
        clocks=counters["clocks"],
        frame_errors=counters["frame_errors"],
        fewest_held=counters["fewest_held"],
        files={name: content for name, content in files.items() if name.endswith(".txt")},
    )


def _labelled(dut: Dut, options: Options) -> Options:
    return replace(options, label=options.label or dut.module)
