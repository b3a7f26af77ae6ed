"""The overlay's commands, as in rtl/overlay/sq_overlay.vh, and the checks round a program."""

import zlib
from enum import IntEnum, IntFlag

import numpy as np

from .size import Size

DROPPED_WORDS = 4  # that are already fetched when a command stops the fetching
ANSWER_CLOCKS = 12  # for each word
GROUP_FRACTION = 8  # a GROUP_STEP of one word
_VALUE_MASK = (1 << 24) - 1
MEMORY_SHIFT = 22


class Command(IntEnum):
    COPY, RUN, RECEIVE, ANSWER = range(1, 5)
    TARGET, TARGET_STEP, WEIGHTS = range(5, 8)
    WORDS, TAP_COLUMNS, TAP_ROWS, GROUPS, COLUMNS, ROWS = range(8, 14)
    SOURCE, PAD, TOP, LEFT, BOTTOM, RIGHT = range(14, 20)
    TAP_COLUMN_STEP, TAP_ROW_STEP, GROUP_STEP, COLUMN_STEP, ROW_STEP = range(20, 25)
    CONSTANTS, HIGH, PIVOT, MODE = range(25, 29)


class Mode(IntFlag):
    SAME_WEIGHTS, MAXIMUM, TIES_TO_EVEN, WRAPS, LOOKS_UP = (1 << bit for bit in range(5))


class Memory(IntEnum):
    MAIN, WEIGHTS, CONSTANTS, TABLE = range(4)


class Status(IntEnum):
    """The first byte of each of the overlay's replies."""

    GOOD, DAMAGED, OVERDUE = 0xA5, 0xE1, 0xE2


class Assembler:
    """A list of commands. It leaves out those that would set a register to what it holds."""

    def __init__(self) -> None:
        self.code = bytearray()
        self._registers: dict[Command, int] = {}

    def add(self, command: int, value: int = 0) -> None:
        self.code += (command << 24 | int(value) & _VALUE_MASK).to_bytes(4, "little")

    def set(self, registers: dict[Command, int]) -> None:
        for register, value in registers.items():
            if self._registers.get(register) != value:
                self.add(register, value)
        self._registers |= registers

    def target(self, word: int, memory: Memory = Memory.MAIN) -> None:
        self.add(Command.TARGET, memory << MEMORY_SHIFT | word)

    def copy(self, memory: Memory, word: int, data: bytes) -> None:
        self.target(word, memory)
        data += bytes(-len(data) % 4)
        self.add(Command.COPY, len(data) // 4 - 1)
        self.code += data

    def do(self, command: Command, word: int, count: int = 1) -> None:
        """RUN, RECEIVE or ANSWER, at this word of the main memory."""
        self.target(word)
        self.add(command, count - 1)
        self.code += bytes(4 * DROPPED_WORDS)


def sealed(code: bytes, size: Size) -> bytes:
    """What the host sends: the length, a check, the commands and a check."""

    def checked(data: bytes) -> bytes:
        return data + zlib.crc32(data, size.signature).to_bytes(4, "little")

    return checked(checked(np.array(len(code) // 4 - 1, "<u4").tobytes()) + code)
