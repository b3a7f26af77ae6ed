"""Cases for rtl/board. Its modules have no frames, so benches in verilog/ turn beats into events."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from squash_model import link, rtl
from squash_model.fixed import Format
from squash_tb.harness import Bus
from squash_tb.link_twin import LinkTwin

from .case import StreamCase, bench, hard_frames

Script = Callable[[np.random.Generator], Iterator[tuple[int, int]]]  # endless actions, each with a byte
_IDENTITY = bytes.fromhex("7e81ff007d5aa5")
_BYTE, _END, _TAKE, _FINISH, _GIVE, _PULL, _RESET = range(7)
_SEND, _NOTHING, _GLITCH, _UNLOCK = range(4)
_WAIT_W = 3


def _bus(width: int) -> Bus:
    return Bus(Format(width, False))


def timers(bit_time: int, beats: int = 8) -> StreamCase:
    """`bit_time` is 4 to 15 clocks."""
    whole = 2 << (bit_time - 1).bit_length()
    step = (64 * whole + bit_time // 2) // bit_time

    def model(ticks: np.ndarray) -> np.ndarray:
        return -(-((2 * ticks + 1) * whole // 2) // step) << 8 | (1 << _WAIT_W) + 1

    def draw(rng: np.random.Generator, frames: int) -> np.ndarray:
        return rng.integers(3, 16, (frames, beats))

    dut = bench("timers", {"BIT_TIME": bit_time, "WAIT_W": _WAIT_W})
    return StreamCase(
        f"timers-{bit_time}", dut, _bus(4), _bus(16), draw, model, 4, beats * (bit_time // 4 + 2)
    )


def uart(bit_time: int) -> StreamCase:
    draw = partial(hard_frames, Format(8, False), (8,))
    dut = bench("uart", {"BIT_TIME": bit_time})
    return StreamCase(f"uart-{bit_time}", dut, _bus(8), _bus(8), draw, np.copy, 6, 8 * 12 * bit_time / 64)


def _scripted(script: Script, beats: int, rng: np.random.Generator, frames: int) -> np.ndarray:
    return np.array(
        [[action << 8 | byte for action, byte in islice(script(rng), beats)] for _ in range(frames)]
    )


def _replayed(twin: Callable[[Iterable[tuple[int, int]]], Iterator[int]], codes: np.ndarray) -> np.ndarray:
    return np.array([list(twin(divmod(code, 256) for code in frame)) for frame in codes.tolist()])


def _header(rng: np.random.Generator) -> int:
    """Mostly a request's, and now and then one that opens the link."""
    return int(rng.integers(128)) & ~4 | 4 * (rng.random() < 0.12) | 128 * (rng.random() < 0.93)


def _link_script(size: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    yield _RESET, 0
    while True:
        good = rng.random() < 0.85
        body = rng.bytes(int(rng.integers(link.OVERHEAD - 1, size) if good else rng.integers(2 * size)))
        events = [(_BYTE, byte) for byte in (_header(rng), *body)] + [(_END, int(good))]
        events += [(_END, 1)] * (rng.random() < 0.2) + [(_TAKE, 0)] * int(rng.integers(10))
        events += [(_FINISH, 0)] * (rng.random() < 0.9) + [(_RESET, 0)] * (rng.random() < 0.03)
        pulls = rng.random() / 2
        for event in events:
            yield event
            yield from [(_GIVE, int(rng.integers(256)))] * (rng.random() < 0.25)
            yield from [(_PULL, 0)] * (rng.random() < pulls)


def _link_ports(size: int, events: Iterable[tuple[int, int]]) -> Iterator[int]:
    for action, byte in events:
        if action == _RESET:
            twin = LinkTwin(size, _IDENTITY)
        started = action == _END and twin.end(bool(byte))
        if action == _BYTE:
            twin.receive(byte)
        elif action == _TAKE:
            twin.take()
        elif action == _FINISH:
            twin.busy = False
        elif action == _GIVE and twin.has_room:
            twin.outbox.append(byte)
        elif action == _PULL:
            del twin.inbox[:1]
        flags = started << 2 | (not twin.opened or (started and twin.is_opening)) << 1 | twin.has_room
        yield flags << 18 | _valid(twin.offered()) << 9 | _valid(next(iter(twin.inbox), None))


def _valid(byte: int | None) -> int:
    return 0 if byte is None else 256 | byte


def _link_parameters(address_w: int) -> dict[str, rtl.Parameter]:
    return {"ADDRESS_W": address_w, "IDENTITY": rtl.Bits(int.from_bytes(_IDENTITY, "little"), 56)}


def packet_link(address_w: int) -> StreamCase:
    size, beats = 1 << address_w, 700
    draw, model = partial(_scripted, partial(_link_script, size), beats), partial(_link_ports, size)
    dut = bench("link", _link_parameters(address_w))
    return StreamCase(
        f"link-{address_w}", dut, _bus(11), _bus(21), draw, partial(_replayed, model), 4, 9 * beats
    )


def _shell_script(size: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    yield _UNLOCK, 0
    header = _header(rng) | (0x84 if rng.random() < 0.8 else 0)
    while True:
        noise = rng.integers(256, size=rng.integers(size - link.OVERHEAD + 1))
        payload = np.where(rng.random(len(noise)) < 0.3, 0x7D + noise % 2, noise)
        packet = bytearray(link.frame(bytes([header, *payload.tolist()])))
        if rng.random() < 0.2:
            packet[rng.integers(1, len(packet) - 1)] ^= 1 << int(rng.integers(8))
        for byte in packet[rng.integers(2) :]:
            yield from [(_GLITCH, 0)] * (rng.random() < 0.05)
            yield _SEND, byte
        yield from [(_NOTHING, 0)] * size
        header = _header(rng)


def _shell_line(size: int, events: Iterable[tuple[int, int]]) -> Iterator[int]:
    for action, byte in events:
        if action == _UNLOCK:
            twin, received, heard = LinkTwin(size, _IDENTITY), b"", deque[int]()
        elif action == _SEND and bytes([byte]) != link.FLAG:
            received += bytes([byte])
        elif action == _SEND:
            message, received = link.unframe(received), b""
            for each in message + bytes(link.OVERHEAD - 1):
                twin.receive(each)
            if twin.end(bool(message)):
                while twin.inbox and twin.has_room:
                    twin.outbox.append(twin.inbox.pop(0))
                heard += link.frame(bytes(iter(twin.take, None)))  # type: ignore[arg-type]
                twin.busy = False
        yield _valid(heard.popleft() if heard else None)


def shell(bit_time: int = 390) -> StreamCase:
    """`bit_time` is within 2% of the bench's six clocks."""
    size, beats = 16, 200
    draw, model = partial(_scripted, partial(_shell_script, size), beats), partial(_shell_line, size)
    dut = bench("shell", {"BIT_TIME": bit_time, **_link_parameters(4)})
    return StreamCase(
        f"shell-{bit_time}", dut, _bus(10), _bus(9), draw, partial(_replayed, model), 3, 70 * beats
    )


def directed() -> list[StreamCase]:
    return [timers(343), uart(256), packet_link(3), packet_link(4), shell()]


def drawn(rng: np.random.Generator) -> StreamCase:
    makers: list[Callable[[], StreamCase]] = [
        lambda: timers(int(rng.integers(256, 960))),
        lambda: uart(int(rng.integers(320, 1600))),
        lambda: packet_link(int(rng.integers(3, 6))),
        lambda: shell(int(rng.integers(378, 391))),
    ]
    return makers[rng.integers(len(makers))]()
