"""Cases for the overlay: small ones that run random passes, and refuse damaged or endless programs."""

from dataclasses import dataclass, replace

import numpy as np

from squash_model.overlay import Size
from squash_model.overlay.commands import Assembler, Command, Memory, Status, sealed
from squash_tb.checker import check_equal
from squash_tb.harness import NO_STALLS, RANDOM_STALLS, STALL_PATTERNS, Stalls, stream
from squash_tb.launcher import Dut, Options, SimulationError
from squash_tb.overlay import BYTES, engine

from .case import RESET, StreamCase, seeded
from .overlay_passes import draw_pass, entry_code

BAD_LENGTH, BAD_PROGRAM, ENDLESS, ECHO = "bad_length", "bad_program", "endless", "echo"
_ECHOES = 40  # frames of one word, so short that a reply is due while the last still waits
_FEW_FRAMES = 2  # A pass sees no stalls, so the drives that differ only in those need no more.
_SPARE_BYTES = 40  # that follow a refusal, and must be taken


@dataclass(frozen=True, kw_only=True)
class OverlayCase(StreamCase):
    """A run is a load and then frames. It draws `RandomPass`es, and its model gives the reply to each."""

    size: Size

    @property
    def drives(self) -> tuple[str, ...]:
        return (RESET, "none", "slow_sink", "waiting_sink", BAD_LENGTH, BAD_PROGRAM, ENDLESS, ECHO)

    def play(self, drive: str, options: Options, stand_in: Dut | None = None) -> int:
        rng, options = seeded(options.seed, drive), replace(options, label=f"{self.name}-{drive}")
        is_long = drive in (RESET, "none") and options.simulator != "icarus"
        passes = self.draw(rng, self.frames if is_long else min(self.frames, _FEW_FRAMES))
        image = self._image(rng, entry_code(self.size))
        sent = [image, *(each.frame() for each in passes)]
        expected = [[Status.GOOD], *self.model(passes)]
        spare = rng.integers(0, 256, _SPARE_BYTES, np.uint8)
        if drive in (BAD_LENGTH, BAD_PROGRAM):
            image[rng.integers(8) if drive == BAD_LENGTH else rng.integers(8, len(image))] ^= (
                1 << rng.integers(8)
            )
            sent, expected = [image, spare], [[Status.DAMAGED]]
        elif drive == ENDLESS:
            longest = dict.fromkeys((Command.ROWS, Command.COLUMNS, Command.WORDS), -1)
            sent += [replace(passes[0], registers=passes[0].registers | longest).frame(), spare]
            expected += [[Status.OVERDUE]]
        elif drive == ECHO:
            words = rng.integers(0, 256, (_ECHOES, 4), np.uint8)
            code = Assembler()
            code.do(Command.RECEIVE, at := self.size.memory // 4 - 1)
            code.do(Command.ANSWER, at)
            sent = [self._image(rng, code), *words]
            expected = [[Status.GOOD], *([Status.GOOD, *word] for word in words)]

        data, answer = np.concatenate(sent), np.concatenate(expected)
        result = stream(
            *(stand_in or self.dut, BYTES, BYTES, data[:, None], options),
            out_beats=len(answer),
            out_frame=1,
            stalls=Stalls(busy=0.97) if drive == ECHO else STALL_PATTERNS.get(drive, RANDOM_STALLS),
            patience=round(self.clocks_per_frame),
            reset_at=int(rng.integers(2, len(image) + 2 * passes[0].clocks())) if drive == RESET else 0,
        )
        check_equal(options.label, answer[:, None], result.codes, options)
        if STALL_PATTERNS.get(drive) == NO_STALLS:
            taken = np.diff(result.frame_ends[:: len(expected[1])])
            if (late := taken - [each.clocks() for each in passes]).max() > 0:
                raise SimulationError(
                    options.explain(f"{options.label}: a frame is {late.max()} clocks late")
                )
        return result.clocks

    def _image(self, rng: np.random.Generator, code: Assembler) -> np.ndarray:
        """It has commands that mean nothing while loading, and is of any length."""
        setup = Assembler()
        setup.copy(Memory.MAIN, 0, rng.bytes(int(rng.integers(1, 2 * self.size.memory))))
        for command in (Command.RUN, Command.RECEIVE, Command.ANSWER):
            setup.add(command)
        setup.copy(Memory.MAIN, 0, bytes(code.code))
        return np.frombuffer(sealed(bytes(setup.code), self.size), np.uint8).copy()


def overlay(name: str, size: Size, frames: int = 16) -> OverlayCase:
    def draw(rng: np.random.Generator, count: int) -> np.ndarray:
        return np.array([draw_pass(size, rng) for _ in range(count)])

    def model(passes: np.ndarray) -> np.ndarray:
        return np.array([[Status.GOOD, *each.expected()] for each in passes])

    patience = (1 << size.patience_w) + 20
    return OverlayCase(name, engine(size), BYTES, BYTES, draw, model, frames, patience, size=size)


_SMALL = Size(lanes=4, memory=1024, weight_rows=16, entries=8, table=32, patience_w=13)


def for_gates() -> list[StreamCase]:
    return [overlay("overlay", _SMALL, frames=1)]


def directed() -> list[StreamCase]:
    return [
        overlay("overlay", _SMALL, frames=60),
        overlay("overlay-ice40", replace(_SMALL, weight_rows=12, single_port=True, family="ice40")),
        overlay("overlay-wide", Size(8, 2048, 6, 32, 64, patience_w=14)),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    lanes, weight_rows = 4 << int(rng.integers(2)), int(rng.integers(10, 17))
    entries, table = (16 << int(bits) for bits in rng.integers(0, 3, 2))
    size = Size(lanes, 4096, weight_rows, entries, table, bool(rng.integers(2)), patience_w=14)
    return overlay(f"{lanes}-lanes", size, frames=10)
