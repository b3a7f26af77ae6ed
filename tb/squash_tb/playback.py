"""One run of the Verilog harness, kept so that it can be played again with waves round a failure."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from squash_model.errors import SquashError

from . import waves
from .bus import Bus
from .launcher import Dut, Options, launch, wave_file

CLOCKS_BEFORE, CLOCKS_AFTER = 500, 20  # of waves, round a failure
_LISTED_CODES = 8
_EXPECTED_BEATS = 1024  # that the harness can hold; more than those clocks can move


def listed(codes: np.ndarray) -> str:
    """The first few, for a message."""
    more = f" and {len(codes) - _LISTED_CODES:,} more" if len(codes) > _LISTED_CODES else ""
    return ", ".join(map(str, codes[:_LISTED_CODES])) + more


def in_harness(dut: Dut, source: Bus, sink: Bus, options: Options) -> Dut:
    timed = options.simulator == "icarus"
    parameters = {"IN_W": source.width, "OUT_W": sink.width, "TIMED": int(timed), "WAVES": int(options.waves)}
    return dut.inside(waves.HARNESS, parameters)


@dataclass(frozen=True)
class Moment:
    """A point in a run."""

    tick: int  # rising edges since the simulation began
    clock: int  # rising edges since reset
    sent: int  # beats in, so far


@dataclass
class Playback:
    """All that decides a run. Its stalls follow the seed, so every play is the same, clock for clock."""

    dut: Dut
    source: Bus
    sink: Bus
    records: np.ndarray  # the input beats, by `Bus.records`
    settings: Mapping[str, float]  # the harness's plusargs
    options: Options
    failures: int = 0  # recorded so far

    @property
    def inputs(self) -> np.ndarray:
        """The codes played, [beats, lanes]."""
        return self.source.unpack(np.ascontiguousarray(self.records[:, ::-1]))

    def play(self) -> tuple[dict[str, int], dict[str, bytes]]:
        """The harness's counters, and the files that it wrote."""
        return self._launch(self.options, {})

    def reach(self, beat: int) -> Moment:
        """When output beat number `beat` is taken. This plays the run up to there."""
        counters, _ = self._launch(
            replace(self.options, waves=False), {"mark_every": beat + 1, "stop_at_mark": 1}
        )
        return Moment(counters["ticks"], counters["clocks"], counters["sent"])

    def record(self, tick: int, expected: np.ndarray | None = None, bad: np.ndarray | None = None) -> str:
        """Write waves round `tick`, and return the line that says where they are.

        `expected` holds the whole run's codes, [beats, lanes], and `bad` flags the wrong ones.
        """
        self.failures += 1
        label = self.options.label + (f"-{self.failures}" if self.failures > 1 else "")
        start = 0 if self.options.waves else max(tick - CLOCKS_BEFORE, 0)
        settings = {"record_from": start, "stop_at_tick": tick + CLOCKS_AFTER}
        files = {}
        if expected is not None and bad is not None:
            beat, lane = divmod(int(np.argmax(bad)), self.sink.lanes)
            near = slice(first := max(beat - CLOCKS_BEFORE, 0), first + _EXPECTED_BEATS)
            files["expected.bin"] = self.sink.records(expected[near], bad[near].any(1)).tobytes()
            settings |= {"expected_from": first, "lane": lane}
        options = replace(self.options, waves=True, label=label)
        try:
            self._launch(options, settings, files, tick)
        except SquashError as error:  # It must not hide the failure itself.
            return f"no waves: {str(error).splitlines()[0]}"
        return waves.announce(wave_file(self.dut, options))

    def _launch(
        self,
        options: Options,
        more: Mapping[str, int],
        files: Mapping[str, bytes] | None = None,
        cursor: int = 0,
    ) -> tuple[dict[str, int], dict[str, bytes]]:
        settings = {"stop_at_mark": 0, "stop_at_tick": 0, "record_from": 0, **self.settings, **more}
        settings |= {"period": options.period, "dump_from": settings["record_from"] * options.period}
        for side, bus in (("in", self.source), ("out", self.sink)):
            settings |= {f"{side}_width": bus.format.width, f"{side}_signed": int(bus.format.signed)}
            settings |= {f"{side}_scale": bus.scale, f"{side}_offset": bus.offset}
        plusargs = (*options.plusargs, *(f"+{name}={value}" for name, value in settings.items()))
        harness = in_harness(self.dut, self.source, self.sink, options)
        paced = options.waves and options.simulator == "verilator"
        layout = waves.Layout(self.source, self.sink, expected=bool(files))
        if options.waves:  # Now too, in case the simulator breaks.
            layout.write(wave_file(harness, options))
        inputs = {"in.bin": self.records.tobytes(), **(files or {})}
        options = replace(options, plusargs=plusargs, diagnose=False)
        written = launch(harness, "squash_tb.benches.play", options, {"paced": paced}, inputs=inputs)
        counters = json.loads(written["counters.json"])
        if cursor:
            layout.write(wave_file(harness, options), cursor - 1, counters["period_steps"])
        return counters, written
