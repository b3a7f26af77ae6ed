"""What sq_link does, an event at a time."""

from squash_model.link import OVERHEAD


class LinkTwin:
    def __init__(self, size: int, identity: bytes) -> None:
        self.size, self.identity = size, identity
        self.packet = bytearray()
        self.header = self.last_seen = self.position = 0
        self.opened = self.heard = self.busy = False
        self.reset_core()

    def reset_core(self) -> None:
        self.inbox, self.outbox = bytearray(), bytearray()
        self.sent = self.expected = 0  # of the outbox's bytes; the next request's number
        self.stored = False

    @property
    def is_opening(self) -> bool:
        return bool(self.header & 4)

    @property
    def has_room(self) -> bool:
        return self.opened and len(self.outbox) < self.size - 1

    def receive(self, byte: int) -> None:
        if not self.packet:
            self.heard = byte >= 0x80 and not self.busy
            self.header = self.header if self.busy else byte
            self.stored = self.opened and len(self.inbox) <= 1  # One byte can wait outside the RAM.
        self.packet.append(byte)

    def end(self, good: bool) -> bool:
        """Whether a reply starts."""
        payload, answers = self.packet[1 : 1 - OVERHEAD], good and self.heard
        self.packet, self.heard = bytearray(), False
        if not answers:
            return False
        if self.stored and self.header & 1 == self.expected:
            self.inbox += payload
            self.expected ^= 1
        if self.header & 2 != self.last_seen:
            del self.outbox[: self.sent]
        self.sent, self.position, self.last_seen, self.busy = 0, 0, self.header & 2, True
        if self.is_opening:
            self.opened = True
            self.reset_core()
        return True

    def offered(self) -> int | None:
        """The reply's next byte."""
        if not self.busy:
            return None
        if self.position == 0:
            return self.header & 0x7C | self.opened << 1 | self.expected
        rest = self.identity[self.position - 1 :] if self.is_opening else self.outbox[self.sent :]
        return rest[0] if rest else None

    def take(self) -> int | None:
        if (byte := self.offered()) is not None:
            self.sent += self.position > 0 and not self.is_opening
            self.position += 1
        return byte
