"""The host's driver over a bad line: at length against the link's twin, and then against the RTL."""

import os
from dataclasses import replace

import numpy as np
import pytest
import serial

from squash.boards import BoardWasReset, Core, Link, connect
from squash.boards.link import Pace
from squash_model.errors import SquashError
from squash_model.link import FLAG, frame, unframe
from squash_model.targets.boards import BOARDS
from squash_tb.cases import board_cases
from squash_tb.dut import Dut
from squash_tb.link_twin import LinkTwin
from squash_tb.options import Options

ECHO, BOARD = Core(Dut("sq_fifo", {"DEPTH": 2})), BOARDS["icebreaker"]
NAME = b"7 bytes"


def damaged(data, rng):
    at = rng.integers(len(data))
    middles = [b"", bytes([data[at] ^ 1 << rng.integers(8)]), FLAG, data[at : at + 1] * 2]
    return data[:at] + middles[rng.integers(4)] + data[at + 1 :] if rng.random() < 0.8 else data[:at]


class TwinPort:
    """A board with a slow core that echoes. Its replies may be late, and anything may be damaged."""

    in_waiting = 1

    def __init__(self, seed, chance):
        self.rng, self.chance, self.twin = np.random.default_rng(seed), chance, LinkTwin(16, NAME)
        self.pending = self.late = self.out = b""

    def noisy(self, data):
        return damaged(data, self.rng) if self.rng.random() < self.chance else data

    def write(self, data):
        twin, self.out, self.late = self.twin, self.out + self.late, b""
        for _ in range(self.rng.integers(12)):
            if twin.inbox and twin.has_room:
                twin.outbox.append(twin.inbox.pop(0))
        *packets, self.pending = (self.pending + self.noisy(data)).split(FLAG)
        for message in map(unframe, packets):
            for byte in message + bytes(4):
                twin.receive(byte)
            if twin.end(bool(message)):
                self.late += self.noisy(frame(bytes(iter(twin.take, None))))
                twin.busy = False
        if self.rng.random() >= self.chance:
            self.out, self.late = self.out + self.late, b""

    def read(self, _):
        out, self.out = self.out, b""
        return out


def twin_link(port, identity=NAME):
    return Link(port, "twin", identity, 16, Pace(0, clocks_a_request=10))


def test_the_framing_is_rfc_1662s():
    assert frame(b"123456789") == b"\x7e123456789\x26\x39\xf4\xcb\x7e"  # with CRC-32's published check value
    assert frame(b"\x7e\x7d\x5e")[1:6] == b"\x7d\x5e\x7d\x5d\x5e"
    assert unframe(frame(b"\x7e\x7d\x5e")[1:-1]) == b"\x7e\x7d\x5e"


@pytest.mark.parametrize("seed", range(4))
def test_every_byte_arrives_once_whatever_the_line_does(seed):
    link, rng = twin_link(TwinPort(seed, 0.07)), np.random.default_rng(seed)
    link.open()
    for size in 1, 3000, 11, 12:
        data = bytes(rng.choice([0, 0x5D, 0x5E, 0x7D, 0x7E, 0xFF], size).tolist())
        assert link.exchange(data, size - 1, 100) + link.exchange(b"", 1, 100) == data
    assert link.retries > 50


def test_a_hopeless_line_gives_an_error_and_never_a_wrong_answer():
    data, outcomes = bytes(range(60)), set()
    for seed in range(100):
        link = twin_link(TwinPort(seed, 0.35))
        try:
            link.open()
            outcomes.add(link.exchange(data, len(data), 100))
        except SquashError as error:
            outcomes.add(str(error).partition(":")[0])
    assert outcomes == {data, "the board on twin does not answer"}


def test_a_port_that_echoes_is_not_a_board():
    port = TwinPort(0, 0)
    port.write = lambda data: setattr(port, "out", data)
    with pytest.raises(SquashError, match="bytes came, but no valid reply"):
        twin_link(port).open()


def test_ports_that_are_silent_missing_or_taken(tmp_path):
    master, terminal = os.openpty()
    with open(master), open(terminal), connect(ECHO, BOARD, os.ttyname(terminal)) as link:
        link.pace = replace(link.pace, timeout=0.01)
        with pytest.raises(SquashError, match="nothing came back"):
            link.open()
        (tmp_path / "file").touch()
        causes = {os.ttyname(terminal): "another program", tmp_path / "tty": "No such", tmp_path / "file": ""}
        for port, cause in causes.items():
            with pytest.raises(SquashError, match=f"cannot open .*{cause}"), connect(ECHO, BOARD, str(port)):
                pass


def test_the_rtl_behind_a_pseudo_terminal(monkeypatch):
    data = np.random.default_rng(0).bytes(3000)
    with connect(ECHO, BOARD, "sim") as link:
        with pytest.raises(BoardWasReset):  # It has had power, but no host.
            link.exchange(b"early", 5, 0)
        link.open()
        assert link.exchange(data, len(data), 0) == data and link.retries == 0

        faults = iter(
            [lambda b: b[:9] + b[10:], bytes, lambda b: b[:-1], bytes, lambda b: b[:5] + b"!" + b[6:]]
        )
        write, read, lost = link.port.write, link.port.read, [-1]
        monkeypatch.setattr(link.port, "write", lambda sent: write(next(faults, bytes)(sent)))
        monkeypatch.setattr(link.port, "read", lambda n: read(n)[: lost.pop() if n > 9 and lost else None])
        link.pace = replace(link.pace, timeout=1)
        assert link.exchange(data, len(data), 0) == data and link.retries >= 3

        with pytest.raises(SquashError, match="has stopped, after 2 of 2 bytes in and 2 of 3 out"):
            link.exchange(b"ab", 3, 1000)
        link.exchange(b"left over", 0, 0)
        link.open()
        assert link.exchange(b"new", 3, 0) == b"new"

        link.identity = NAME
        with pytest.raises(SquashError, match="holds another design"):
            link.open()

        port = serial.Serial(link.port.port)  # It stays open while the far end goes.
    link.port = port
    with port, pytest.raises(SquashError, match="connection to sim was lost"):
        link.exchange(data, len(data), 0)


@pytest.mark.parametrize(
    "case", [board_cases.packet_link(3), board_cases.shell()], ids=lambda case: case.name
)
def test_the_rtl_equals_its_twin(case):
    assert replace(case, frames=2).play("random", Options("icarus"))
