"""A seeded simulation case: what the regression, coverage, mutation and gate-level checks all run."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from squash_model import rtl
from squash_model.fixed import Format
from squash_tb.checker import check_equal
from squash_tb.dut import VERILOG, Dut
from squash_tb.harness import NO_STALLS, STALL_PATTERNS, Bus, Result, Stalls, stream
from squash_tb.launcher import Options, SimulationError

RESET, MALFORMED = "reset", "malformed"
_BACKED_UP = Stalls(0.3, 0.5, spell=8)  # The sink is the slower, so a reset finds the module full.


def seeded(*keys: int | str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(key.encode()) if isinstance(key, str) else key for key in keys])


def bench(name: str, parameters: rtl.Parameters) -> Dut:
    """One of the tops that give stream ports to modules which lack them, or have more."""
    file = VERILOG / f"bench_{name}.v"
    return Dut(file.stem, parameters, [file, *rtl.sources(used_by=[file.read_text()])])


def hard_frames(codes: Format, shape: tuple[int, ...], rng: np.random.Generator, frames: int) -> np.ndarray:
    """Frames of uniform codes, of small ones, and of the two extremes in any proportion."""
    size, per_frame = (frames, *shape), (frames, *[1] * len(shape))
    uniform = rng.integers(codes.min, codes.max, size, endpoint=True)
    extremes = np.where(rng.random(size) < rng.uniform(-0.2, 1.2, per_frame), codes.max, codes.min)
    small = uniform >> rng.integers(0, codes.width, size)
    return np.choose(np.reshape(np.arange(frames) % 4, per_frame), [uniform, uniform, extremes, small])


@dataclass(frozen=True)
class Traffic:
    """What goes in, and what must come out."""

    codes: np.ndarray
    last: np.ndarray  # tlast of each input beat
    expected: np.ndarray  # frames
    frame_errors: int = 0


@dataclass(frozen=True)
class StreamCase:
    """A stream module that turns each frame into one frame."""

    name: str
    dut: Dut
    source: Bus
    sink: Bus
    draw: Callable[[np.random.Generator, int], np.ndarray]  # so many input frames
    model: Callable[[np.ndarray], np.ndarray]  # the output frames for them
    frames: int  # in one run
    clocks_per_frame: float  # the most that it may take, sustained, with no stalls
    capacity: int | None = None  # beats that it must hold before it may refuse one
    packets: tuple[int, ...] = ()  # beats between one tlast and the next, if not a whole frame

    @property
    def drives(self) -> tuple[str, ...]:
        if self.dut.has_port("frame_error"):
            return (RESET, *STALL_PATTERNS, MALFORMED)
        return (RESET, *STALL_PATTERNS)

    def play(self, drive: str, options: Options, stand_in: Dut | None = None) -> int:
        """Check the design, or a netlist that stands in for it, against its model. Returns the clocks run."""
        rng = seeded(options.seed, drive)
        options = replace(options, label=f"{self.name}-{drive}")
        codes = self.draw(rng, self.frames)
        traffic = self._malformed(codes, rng) if drive == MALFORMED else self.whole(codes)
        stalls = STALL_PATTERNS.get(drive, _BACKED_UP)
        reset_at = (
            int(rng.integers(2, 3 + int(self.frames * self.clocks_per_frame) // 2)) if drive == RESET else 0
        )
        result = self.check(traffic, options, stand_in, stalls, reset_at)
        if stalls == NO_STALLS and result.clocks_per_frame > self.clocks_per_frame:
            slow = f"{result.clocks_per_frame:g} clocks a frame, where {self.clocks_per_frame:g} are allowed"
            raise SimulationError(options.explain(f"{options.label}: {slow}"))
        if self.capacity and result.fewest_held < self.capacity:
            early = f"it refused a beat while holding {result.fewest_held} of {self.capacity}"
            raise SimulationError(options.explain(f"{options.label}: {early}"))
        return result.clocks

    def whole(self, codes: np.ndarray) -> Traffic:
        """Frames of the right length."""
        return Traffic(codes, _ends([codes[0].size // self.source.lanes], len(codes)), self.model(codes))

    def out_last(self, traffic: Traffic) -> np.ndarray:
        """tlast of each output beat."""
        return _ends(self.packets or [traffic.expected[0].size // self.sink.lanes], len(traffic.expected))

    def _malformed(self, codes: np.ndarray, rng: np.random.Generator) -> Traffic:
        """Frames of which some end early and are filled with zeros, and some end late and are cut."""
        frames = codes.reshape(len(codes), -1, self.source.lanes).copy()
        beats = frames.shape[1]
        wrong = [length for length in (1, beats - 1, beats + 1, 2 * beats, 3 * beats + 2) if length]
        lengths = np.where(
            rng.random(len(frames)) < 0.5, beats, np.resize(rng.permutation(wrong), len(frames))
        )
        lengths[-3:] = wrong[0], wrong[-1], beats
        packets = [
            np.resize(frame, (length, frame.shape[1])) for frame, length in zip(frames, lengths, strict=True)
        ]
        frames[np.arange(beats) >= lengths[:, None]] = 0
        # The flag falls at a good frame, so a run of bad ones raises it once.
        errors = np.count_nonzero(np.diff(lengths != beats, prepend=0) == 1)
        return Traffic(
            np.concatenate(packets), _ends(lengths), self.model(frames.reshape(codes.shape)), int(errors)
        )

    def check(
        self, traffic: Traffic, options: Options, stand_in: Dut | None, stalls: Stalls, reset_at: int = 0
    ) -> Result:
        """Play `traffic`, and require its codes, its errors and its tlast."""
        frames, out_frame = len(traffic.expected), traffic.expected[0].size // self.sink.lanes
        result = stream(
            stand_in or self.dut,
            self.source,
            self.sink,
            traffic.codes,
            options,
            out_beats=frames * out_frame,
            out_frame=out_frame,
            last=traffic.last,
            stalls=stalls,
            patience=200 + 4 * round(self.clocks_per_frame),
            reset_at=reset_at,
        )
        check_equal(options.label, traffic.expected, result.codes, options)
        if self.dut.has_port("m_axis_tlast"):
            check_equal(f"{options.label}, tlast", self.out_last(traffic), result.last, options)
        if result.frame_errors != traffic.frame_errors:
            count = f"frame_error rose {result.frame_errors} times, not {traffic.frame_errors}"
            raise SimulationError(options.explain(f"{options.label}: {count}"))
        return result


def _ends(lengths: Iterable[int], repeats: int = 1) -> np.ndarray:
    """tlast for packets of these `lengths`, in beats."""
    return np.tile(np.concatenate([np.arange(length) == length - 1 for length in lengths]), repeats)
