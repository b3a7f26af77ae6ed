"""Cases for the modules in rtl/stream, which only move data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from squash_model.fixed import Format
from squash_model.rtl import Parameters
from squash_tb.dut import Dut
from squash_tb.harness import Bus

from .case import StreamCase, bench, hard_frames

_FRAMES = 40


def _moving(
    module: str, parameters: Parameters, source: Bus, sink: Bus, codes: int, clocks: int
) -> StreamCase:
    """A case whose frames of `codes` codes come out as they went in."""
    name = "-".join([module.removeprefix("sq_"), *map(str, parameters.values())])
    draw = partial(hard_frames, source.format, (codes,))
    return StreamCase(name, Dut(module, parameters), source, sink, draw, np.copy, _FRAMES, clocks)


def _bus(width: int, lanes: int = 1, signed: bool = False) -> Bus:
    return Bus(Format(width, signed), lanes)


def register_slice(width: int) -> StreamCase:
    return replace(
        _moving("sq_register_slice", {"WIDTH": width}, _bus(width), _bus(width), 16, 16), capacity=2
    )


def fifo(width: int, depth: int) -> StreamCase:
    clocks = 32 if depth == 1 else 16
    case = _moving("sq_fifo", {"WIDTH": width, "DEPTH": depth}, _bus(width), _bus(width), 16, clocks)
    return replace(case, capacity=depth)


def reduce(width: int, length: int, adds: bool) -> StreamCase:
    total_w = width + (length - 1).bit_length() if adds else width
    parameters = {"SUM": int(adds), "WIDTH": width, "TOTAL_W": total_w, "LENGTH": length}
    case = _moving("sq_reduce", parameters, _bus(width), _bus(total_w + width), length, length)
    total = np.add if adds else np.maximum
    return replace(case, model=lambda codes: total.reduce(codes, axis=1, keepdims=True) << width | codes)


def gearbox(in_lanes: int, out_lanes: int, width: int = 2) -> StreamCase:
    parameters = {"IN_W": in_lanes * width, "OUT_W": out_lanes * width}
    codes = 2 * max(in_lanes, out_lanes)
    clocks = codes // min(in_lanes, out_lanes)
    return _moving("sq_gearbox", parameters, _bus(width, in_lanes), _bus(width, out_lanes), codes, clocks)


def frame_in(beats: int, width: int = 3) -> StreamCase:
    return _moving("sq_frame_in", {"WIDTH": width, "BEATS": beats}, _bus(width), _bus(width), beats, beats)


def frame_out(beats: int, width: int = 2, lanes: int = 2, signed: bool = True, spare: int = 1) -> StreamCase:
    parameters = {
        "LANES": lanes,
        "IN_W": width,
        "IN_SIGNED": int(signed),
        "LANE_W": width + spare,
        "BEATS": beats,
    }
    source, sink = _bus(width, lanes, signed), _bus(width + spare, lanes, signed)
    return _moving("sq_frame_out", parameters, source, sink, beats * lanes, beats)


def repack(in_bytes: int, out_bytes: int, longest: int) -> StreamCase:
    """Packets of `longest` bytes, which fill whole beats out, or of one fewer in as many beats."""
    in_size = -(-longest // in_bytes) * in_bytes

    def draw(rng: np.random.Generator, frames: int) -> np.ndarray:
        lengths = longest - np.append(rng.integers(2, size=frames - 1), 0)
        return (np.arange(in_size) < lengths[:, None]) << 8 | rng.integers(256, size=(frames, in_size))

    def model(codes: np.ndarray) -> np.ndarray:
        beats = np.where(codes >> 8, codes, 0)[:, :longest].reshape(len(codes), -1, out_bytes)
        follows_short = np.append(0, beats[:-1, -1, -1] == 0)
        return np.dstack([beats, np.broadcast_to(follows_short[:, None], beats.shape[:2])])

    dut = bench("repack", {"IN_BYTES": in_bytes, "OUT_BYTES": out_bytes})
    buses, clocks = (_bus(9, in_bytes), _bus(9, out_bytes + 1)), -(-longest // min(in_bytes, out_bytes))
    return StreamCase(f"repack-{in_bytes}-{out_bytes}", dut, *buses, draw, model, _FRAMES, clocks)


def directed() -> list[StreamCase]:
    return [
        fifo(4, 1),
        fifo(4, 6),
        gearbox(3, 1),
        gearbox(1, 3),
        frame_in(5),
        frame_out(5),
        repack(4, 3, 15),
        repack(4, 6, 18),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    width, size, lanes, factor = (int(n) for n in rng.integers(1, [33, 40, 4, 6]))
    makers: list[Callable[[], StreamCase]] = [
        lambda: register_slice(width),
        lambda: fifo(width, size),
        lambda: gearbox(lanes, lanes * factor, width),
        lambda: gearbox(lanes * factor, lanes, width),
        lambda: frame_in(size, width),
        lambda: frame_out(size, width, lanes, bool(rng.integers(2)), factor - 1),
    ]
    return makers[rng.integers(len(makers))]()
