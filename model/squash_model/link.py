"""The packets on a board's serial line. rtl/board/sq_link.v has the protocol."""

import zlib
from typing import NamedTuple

VERSION = 1
TAGS = 16
IDENTITY_BYTES = 7
OVERHEAD = 5  # of a request's RAM, the bytes that its payload cannot have
FLAG, ESCAPE = b"\x7e", b"\x7d"
_CHECKSUM_BYTES = 4


def frame(message: bytes) -> bytes:
    """A message as it goes on the line: with its CRC-32, escaped, between two flags."""
    checked = message + zlib.crc32(message).to_bytes(_CHECKSUM_BYTES, "little")
    return FLAG + checked.replace(ESCAPE, b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG


def unframe(received: bytes) -> bytes:
    """The message in what came between two flags. Empty if it is damaged."""
    message = received.replace(b"\x7d\x5e", FLAG).replace(b"\x7d\x5d", ESCAPE)[:-_CHECKSUM_BYTES]
    return message if frame(message)[1:-1] == received else b""


class Request(NamedTuple):
    tag: int
    open: bool = False
    seen: int = 0
    number: int = 0
    payload: bytes = b""

    def __bytes__(self) -> bytes:
        return bytes([0x80 | self.tag << 3 | self.open << 2 | self.seen << 1 | self.number]) + self.payload


class Reply(NamedTuple):
    tag: int  # TAGS or more if the message is a request
    open: bool
    opened: bool
    expected: int
    payload: bytes

    @classmethod
    def parse(cls, message: bytes) -> Reply:
        header = message[0]
        return cls(header >> 3, bool(header & 4), bool(header & 2), header & 1, message[1:])
