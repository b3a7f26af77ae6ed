"""Bulk data through any stream module, by way of the Verilog harness."""

import json
from dataclasses import dataclass, replace

import numpy as np

from squash_model.fixed import Format
from squash_model.rtl import pack_lanes, unpack_lanes

from . import waves
from .launcher import Dut, Options, SimulationError, build, launch, wave_file

_PASSED = 1
_FAULTS = {
    2: "hung: nothing moved for {patience} clocks",
    3: "an output is X or Z",
    4: "a beat changed or was withdrawn before it was taken",
    5: "more beats came out than the {out_beats} expected",
}


@dataclass(frozen=True)
class Bus:
    """What tdata carries: `lanes` codes, lane 0 lowest. Waves show code x scale + offset."""

    format: Format
    lanes: int = 1
    scale: float = 1.0
    offset: float = 0.0

    @property
    def width(self) -> int:
        return self.lanes * self.format.width

    def pack(self, codes: np.ndarray) -> np.ndarray:
        return pack_lanes(np.reshape(codes, (-1, self.lanes)), self.format.width)

    def unpack(self, words: np.ndarray) -> np.ndarray:
        return unpack_lanes(words, self.lanes, self.format.width, self.format.signed)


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

    @property
    def clocks_per_frame(self) -> float:
        """The sustained rate: the mean time between the ends of the later frames. Needs two frames."""
        ends = self.frame_ends[:-1] if len(self.frame_ends) > 3 else self.frame_ends  # The last has no rival.
        later = ends[(len(ends) - 1) // 2 :]
        return float(np.diff(later).mean())


def prepare(dut: Dut, source: Bus, sink: Bus, options: Options) -> Dut:
    """`dut` inside the harness, built ahead of the runs that will use it."""
    timed = options.waves or options.simulator == "icarus"
    parameters = {"IN_W": source.width, "OUT_W": sink.width, "TIMED": int(timed), "WAVES": int(options.waves)}
    harness = dut.inside("sq_harness", parameters)
    build(harness, _labelled(dut, options))
    return harness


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
    words = source.pack(codes)
    beats = len(words)
    out_beats = beats if out_beats is None else out_beats
    if last is None:
        last = np.zeros(beats, bool)
        last[(in_frame or beats) - 1 :: in_frame or beats] = True
    records = np.zeros((beats, source.width // 8 + 1), np.uint8)
    records[:, : words.shape[1]] = words
    records[:, -1] |= np.asarray(last, np.uint8) << (source.width % 8)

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
    for side, bus in (("in", source), ("out", sink)):
        settings |= {f"{side}_width": bus.format.width, f"{side}_signed": int(bus.format.signed)}
        settings |= {f"{side}_scale": bus.scale, f"{side}_offset": bus.offset}

    options = _labelled(dut, options)
    harness = prepare(dut, source, sink, options)
    if options.waves:
        waves.write_layouts(wave_file(harness, options), source.lanes, sink.lanes, source.width, sink.width)
    options = replace(options, plusargs=(*options.plusargs, *(f"+{n}={v}" for n, v in settings.items())))
    inputs = {"in.bin": records[:, ::-1].tobytes()}
    files = launch(harness, "squash_tb.benches.play", options, inputs=inputs)

    counters = json.loads(files["counters.json"])
    if counters["verdict"] != _PASSED:
        where = "at clock {clocks}, after {sent} of {in_beats} beats in and {received} of {out_beats} out"
        fault = f"{_FAULTS[counters['verdict']]}, {where}".format(**settings, **counters)
        raise SimulationError(options.explain(f"{options.label}: {fault}"))
    size = 4 * (sink.width // 32 + 1)
    recorded = np.frombuffer(files["out.bin"], np.uint8, out_beats * size).reshape(out_beats, size)
    return Result(
        codes=sink.unpack(recorded),
        last=(recorded[:, sink.width // 8] >> (sink.width % 8) & 1).astype(bool),
        frame_ends=np.array(files["marks.txt"].split(), np.int64),
        clocks=counters["clocks"],
        frame_errors=counters["frame_errors"],
        fewest_held=counters["fewest_held"],
    )


def _labelled(dut: Dut, options: Options) -> Options:
    return replace(options, label=options.label or dut.module)
