"""The host's end of the link: bytes to and from a core, each exactly once, over a line that may lose them."""

import time
from dataclasses import dataclass

import serial

from squash_model.errors import SquashError
from squash_model.link import FLAG, OVERHEAD, TAGS, Reply, Request, frame, unframe

ATTEMPTS = 8  # at one request; fewer than TAGS, so that a late reply cannot pass for a new one
_CLOCKS_A_BYTE = 16  # that a core may take over each byte of a packet


class BoardWasReset(SquashError):
    """The core has lost its state. The link works again after `open`."""


@dataclass(frozen=True)
class Pace:
    """How slow the far end may be."""

    timeout: float  # seconds for a reply
    clocks_a_second: float = 0
    clocks_a_request: int = 0  # for a simulation, which runs only when it is spoken to


class Link:
    def __init__(
        self, port: serial.Serial, name: str, identity: bytes, buffer_bytes: int, pace: Pace
    ) -> None:
        self.port, self.name, self.identity, self.pace = port, name, identity, pace
        self.most = buffer_bytes - OVERHEAD  # of a request's payload
        self.retries = 0  # requests that were sent again
        self._tag = self._seen = self._number = 0
        self._received = bytearray()

    def open(self) -> None:
        """Reset the core and empty both streams. Fails unless the board holds the expected design."""
        reply = self._ask(b"", open=True)
        if reply.payload != self.identity:
            raise SquashError(
                f"the board on {self.name} holds another design ({reply.payload.hex()}, where this one is "
                f"{self.identity.hex()}): load this one with `squash board --flash`"
            )
        self._received.clear()

    def exchange(self, data: bytes, count: int, clocks: int) -> bytes:
        """Send all of `data`, and return the next `count` bytes from the core.

        It fails if the core neither gives a byte nor takes a packet in `clocks`.
        """
        sent, refused, requests, moved = 0, False, 0, time.monotonic()
        while sent < len(data) or len(self._received) < count:
            waited = requests * self.pace.clocks_a_request
            waited += int((time.monotonic() - moved) * self.pace.clocks_a_second)
            payload = b"" if refused else data[sent : sent + self.most]  # An empty one asks if there is room.
            number = self._number
            reply = self._ask(payload)
            refused = reply.expected == number
            sent += 0 if refused else len(payload)
            self._received += reply.payload
            requests += 1
            if reply.payload or (not refused and (payload or sent < len(data))):
                requests, moved = 0, time.monotonic()
            elif waited > clocks + _CLOCKS_A_BYTE * self.most:
                raise SquashError(
                    f"the design on {self.name} has stopped, after {sent:,} of {len(data):,} bytes in and "
                    f"{len(self._received):,} of {count:,} out"
                )
        answer, self._received = bytes(self._received[:count]), self._received[count:]
        return answer

    def _ask(self, payload: bytes, open: bool = False) -> Reply:
        heard = 0
        for attempt in range(ATTEMPTS):
            self.retries += attempt > 0
            self._tag = (self._tag + 1) % TAGS
            try:
                self.port.write(frame(bytes(Request(self._tag, open, self._seen, self._number, payload))))
                reply, size = self._await(open)
            except OSError as error:
                raise SquashError(f"the connection to {self.name} was lost: {error}") from None
            heard += size
            if reply and not reply.opened:
                raise BoardWasReset(f"the board on {self.name} was reset")
            if reply:
                self._seen, self._number = self._seen ^ 1, reply.expected
                return reply
        what = f"{heard:,} bytes came, but no valid reply" if heard else "nothing came back"
        raise SquashError(
            f"the board on {self.name} does not answer: in {ATTEMPTS} attempts, {what}. Check the port and "
            "the cable, and that the bitstream from `squash board` is loaded"
        )

    def _await(self, open: bool) -> tuple[Reply | None, int]:
        """The reply to the latest request, if it comes in time, and the number of bytes that were read."""
        deadline, pending, size = time.monotonic() + self.pace.timeout, b"", 0
        while True:
            chunk = self.port.read(self.port.in_waiting or 1)
            size += len(chunk)
            *whole, pending = (pending + chunk).split(FLAG)
            for reply in map(Reply.parse, filter(None, map(unframe, whole))):
                if (reply.tag, reply.open) == (self._tag, open):
                    return reply, size
            if time.monotonic() >= deadline:
                return None, size
