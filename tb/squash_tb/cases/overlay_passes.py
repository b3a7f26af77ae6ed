"""Random passes for the overlay, far from any that the compiler writes, and what each must give.

A frame here is the whole main memory, so each brings a program of its own: it fills the other memories,
sets every register, runs one pass, and answers with the memory round the results.
"""

from dataclasses import dataclass, replace

import numpy as np

from squash_model.overlay import Size
from squash_model.overlay.commands import (
    ANSWER_CLOCKS,
    DROPPED_WORDS,
    GROUP_FRACTION,
    Assembler,
    Command,
    Memory,
    Mode,
)
from squash_model.overlay.entries import MOST_SHIFT, MULTIPLIERS, NUDGE_W, SUM_W, TOTAL_W, Entries

ANSWER_WORDS = 80
_MOST_STEPS = 1200
_COUNTS = Command.ROWS, Command.COLUMNS, Command.GROUPS, Command.TAP_ROWS, Command.TAP_COLUMNS, Command.WORDS
_STRIDES = Command.ROW_STEP, Command.COLUMN_STEP, Command.TAP_ROW_STEP, Command.TAP_COLUMN_STEP


def _signed(values: np.ndarray, width: int) -> np.ndarray:
    return (values << (64 - width)) >> (64 - width)


def _of_any_length(rng: np.random.Generator, width: int, count: int) -> np.ndarray:
    return rng.integers(0, 1 << width, count) >> rng.integers(0, width, count) * rng.integers(0, 2, count)


def entry_code(size: Size) -> Assembler:
    """The start of every program: it receives the whole memory, and so the rest of itself."""
    code = Assembler()
    code.do(Command.RECEIVE, 0, size.memory // 4)
    return code


@dataclass(frozen=True)
class RandomPass:
    size: Size
    registers: dict[Command, int]
    weights: np.ndarray  # [rows, lanes, bytes]
    entries: Entries
    table: np.ndarray
    target: int
    answer: int  # the first word of it
    noise: np.ndarray  # the memory's bytes, where there is no program

    @property
    def counts(self) -> list[int]:
        return [self.registers[name] + 1 for name in _COUNTS]

    @property
    def pixel_words(self) -> int:
        return self.counts[2] * self.size.lanes * int(self.entries.gives.sum()) // self.size.entries // 4

    def code(self) -> bytes:
        code, junk = entry_code(self.size), self.noise[: 4 * DROPPED_WORDS].copy()
        junk[3::4] %= max(Command) + 1
        code.code[-len(junk) :] = junk.tobytes()
        code.copy(Memory.WEIGHTS, 0, self.weights.astype(np.int8).tobytes())
        code.copy(Memory.CONSTANTS, 0, self.entries.words().tobytes())
        code.copy(Memory.TABLE, 0, self.table.tobytes())
        order = np.argsort(self.noise[-len(self.registers) :])
        code.set(dict(list(self.registers.items())[n] for n in order))
        code.add(max(Command) + 1 + int(self.noise[0]) % (255 - max(Command)), -1)
        for bit in (5, 6, 7):  # These are one bit away from a command, and must do nothing either.
            code.add(1 << bit | int(self.noise[bit]) % 32, -1)
        code.do(Command.RUN, self.target)
        code.code[-len(junk) :] = junk.tobytes()
        code.do(Command.ANSWER, self.answer, ANSWER_WORDS)
        return bytes(code.code)

    def frame(self) -> np.ndarray:
        code = np.frombuffer(self.code(), np.uint8)
        return np.concatenate([code, self.noise[len(code) :]])

    def reads(self) -> np.ndarray:
        """The row of the main memory that each step reads [pixels, groups, steps]."""
        r, size = self.registers, self.size
        row, column, group, tap_row, tap_column, word = np.indices(self.counts)
        down = r[Command.TOP] + row * r[Command.ROW_STEP] + tap_row * r[Command.TAP_ROW_STEP]
        across = r[Command.LEFT] + column * r[Command.COLUMN_STEP] + tap_column * r[Command.TAP_COLUMN_STEP]
        inside = (down % size.offsets <= r[Command.BOTTOM]) & (across % size.offsets <= r[Command.RIGHT])
        channel = (word + group * r[Command.GROUP_STEP] // GROUP_FRACTION) % size.longest_loop
        rows = np.where(inside, r[Command.SOURCE] + down + across, r[Command.PAD]) + channel
        return rows.reshape(-1, self.counts[2], np.prod(self.counts[3:])) % size.rows

    def writes(self) -> np.ndarray:
        """The word that each result goes to [pixels, words]."""
        pixel, word = np.indices((self.counts[0] * self.counts[1], self.pixel_words))
        stride = self.pixel_words - 1 + self.registers[Command.TARGET_STEP]
        return (self.target + pixel * stride + word) % (self.size.memory // 4)

    def weight_rows(self) -> np.ndarray:
        """[groups, steps]"""
        _, groups, steps = self.reads().shape
        is_shared = self.registers[Command.MODE] & Mode.SAME_WEIGHTS
        own = np.arange(groups * steps).reshape(groups, steps) // (steps if is_shared else 1)
        return np.mod(self.registers[Command.WEIGHTS] + own, 1 << (len(self.weights) - 1).bit_length())

    def sums(self) -> np.ndarray:
        """[pixels, lanes of all groups]"""
        x = self.frame().reshape(-1, self.size.lanes)[self.reads()].astype(np.int64)
        dots = np.einsum("pgsb,gslb->pgls", x, self.weights[self.weight_rows()])
        sums = dots.max(-1) if self.registers[Command.MODE] & Mode.MAXIMUM else dots.sum(-1)
        return _signed(sums, SUM_W).reshape(len(sums), -1)

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        """The total of each byte [pixels, bytes], and the entry that gives it [bytes]."""
        sums = self.sums()
        entry = (self.registers[Command.CONSTANTS] + np.arange(sums.shape[1])) % self.size.entries
        terms = sums * self.entries.multiplier[entry] + self.entries.offset[entry]
        totals = np.add.reduceat(terms, np.flatnonzero(~self.entries.joins[entry]), 1)
        return _signed(totals, TOTAL_W), entry[self.entries.gives[entry]]

    def expected(self) -> np.ndarray:
        """The answer's bytes."""
        (totals, entry), mode = self.totals(), Mode(self.registers[Command.MODE])
        totals, shift = (
            _signed(totals + (totals >= 0) * self.entries.nudge[entry], TOTAL_W),
            self.entries.shift[entry],
        )
        codes = totals >> shift
        if Mode.TIES_TO_EVEN in mode:
            codes &= ~(codes << shift == totals).astype(np.int64)
        codes += self.registers[Command.PIVOT]
        codes = codes % (1 << 16) if Mode.WRAPS in mode else codes.clip(0, self.registers[Command.HIGH])
        results = (
            self.table[codes % len(self.table)]
            if Mode.LOOKS_UP in mode
            else codes >> 8 * self.entries.high_byte[entry]
        )
        memory = self.frame().reshape(-1, 4)
        for words, pixel in zip(self.writes(), results.astype(np.uint8), strict=True):
            memory[words] = pixel.reshape(-1, 4)
        return memory[self.answer :][:ANSWER_WORDS].ravel()

    def is_legal(self) -> bool:
        """Whether it reads only what is there, and writes over neither that nor its program."""
        writes, steps = self.writes(), self.reads().size
        return bool(
            steps <= _MOST_STEPS
            and self.weight_rows().max() < len(self.weights)
            and writes.min() >= len(self.code()) // 4
            and not np.isin(self.reads(), writes * 4 // self.size.lanes).any()
        )

    def clocks(self) -> int:
        """The most that its frame may take with no stalls. With two ports it takes just that."""
        pixels, groups, steps = self.reads().shape
        lanes, writes = self.size.lanes, self.writes().size * self.size.single_port
        fixed = (
            self.size.memory
            + len(self.code()) // 4
            + ANSWER_CLOCKS * ANSWER_WORDS
            + lanes
            + lanes.bit_length()
            + 33
        )
        return fixed + steps + (pixels * groups - 1) * max(steps, lanes) + writes


def draw_pass(size: Size, rng: np.random.Generator) -> RandomPass:
    """In half of them, one loop is long."""
    long = int(rng.integers(2 * len(_COUNTS)))
    while not (drawn := _any_pass(size, rng, long)).is_legal():
        pass
    return _with_constants(drawn, rng)


def _any_pass(size: Size, rng: np.random.Generator, long: int) -> RandomPass:
    def below(limit: int) -> int:
        return int(rng.integers(limit))

    words, lanes = size.memory // 4, size.lanes
    counts = rng.integers(1, [4, 4, 3, 3, 3, 3])
    r = {name: below(size.offsets) for name in (*_STRIDES, Command.TOP, Command.LEFT)}
    r |= {name: below(size.offsets) | below(size.offsets) for name in (Command.BOTTOM, Command.RIGHT)}
    for first, limit in (Command.TOP, Command.BOTTOM), (Command.LEFT, Command.RIGHT):
        if not below(3):  # So near the edge, a comparison's low bits decide it.
            r[limit] = r[first] ^ below(8)
    if long < len(counts):
        counts = np.minimum(counts, 1 + below(2))
        counts[long] = 1 + below(size.longest_loop)
        r |= {name: r[name] & -size.rows // 4 for name in _STRIDES}
    terms = 4 if counts[2] > 8 else 1 << below(3)
    counts[2] += -counts[2] % max(4 * terms // lanes, 1)
    r |= {name: int(count) - 1 for name, count in zip(_COUNTS, counts, strict=True)}
    pixel_words, start = int(counts[2]) * lanes // terms // 4, below(size.entries)
    modes = [0.3 + 0.5 * (long < len(counts)), 0.15, 0.4, 0.2, 0.15]
    r |= {
        Command.SOURCE: below(size.rows),
        Command.PAD: below(size.rows),
        Command.GROUP_STEP: below(2 * GROUP_FRACTION),
        Command.TARGET_STEP: (1 - pixel_words if long < 2 else int(rng.integers(-6, 7))) % words,
        Command.WEIGHTS: below(size.weight_rows),
        Command.CONSTANTS: start,
        Command.HIGH: int(_of_any_length(rng, 16, 1)[0]),
        Command.PIVOT: below(256),
        Command.MODE: int((rng.random(len(modes)) < modes) @ (1 << np.arange(len(modes)))),
    }
    weights = rng.integers(-128, 128, (size.weight_rows, lanes, lanes))
    if r[Command.MODE] & Mode.MAXIMUM:
        weights = np.eye(lanes, dtype=np.int64)[weights[..., 0] % lanes]
    elif below(2):  # Large sums
        weights = (weights | 0x60) & 0x7F ^ -rng.integers(0, 2, (1, lanes, 1))
    term, zeros = (np.arange(size.entries) - start) % terms, np.zeros(size.entries, np.int64)
    entries = Entries(zeros, zeros, zeros, zeros, term > 0, term == terms - 1, rng.random(size.entries) < 0.3)
    table, noise = (rng.integers(0, 256, count, np.uint8) for count in (size.table, size.memory))
    target = words - 1 - below(words // 3)
    answer = min(max(target - below(8), 0), words - ANSWER_WORDS)
    return RandomPass(size, r, weights, entries, table, target, answer, noise)


def _with_constants(drawn: RandomPass, rng: np.random.Generator) -> RandomPass:
    """Most entries keep their codes in range. The others have no product, and are a bit off a round code."""
    count, high = drawn.size.entries, drawn.registers[Command.HIGH]
    multiplier = rng.integers(MULTIPLIERS[0], MULTIPLIERS[1], count, endpoint=True)
    multiplier >>= rng.integers(0, 30, count) * rng.integers(0, 2, count)
    terms = count // int(drawn.entries.gives.sum())
    is_constant = np.roll(
        np.repeat(rng.random(count // terms) < 0.4, terms), drawn.registers[Command.CONSTANTS]
    )
    entries = drawn.entries._replace(multiplier=np.where(is_constant, 0, multiplier))
    totals, entry = replace(drawn, entries=entries).totals()
    middle, spread = np.zeros((2, count), np.int64)
    middle[entry], spread[entry] = totals[0], np.ptp(totals, axis=0) + (abs(totals[0]) >> 6)
    shift = (np.log2(spread + 1) - np.log2(high + 1) + rng.integers(0, 3, count)).astype(np.int64).clip(min=0)
    shift = np.where(is_constant, rng.integers(0, MOST_SHIFT + 1, count) % rng.choice([36, 64], count), shift)
    code = rng.integers(-1, high + 2, count) - drawn.registers[Command.PIVOT]
    code = np.where(
        rng.random(count) < 0.3, -rng.integers(0, 2 + drawn.registers[Command.PIVOT], count), code
    )
    one_bit = (1 << rng.integers(0, TOTAL_W, count)) * (rng.random(count) < 0.7)
    offset = np.where(is_constant, code << shift ^ one_bit, (code << shift) - middle)
    nudge = np.where(is_constant, 0, rng.integers(0, 1 << np.minimum(shift + 3, NUDGE_W)))
    entries = entries._replace(offset=offset * entries.gives % (1 << TOTAL_W), shift=shift, nudge=nudge)
    return replace(drawn, entries=entries)
