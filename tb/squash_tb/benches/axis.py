"""Sends frames through sq_ports with cocotbext-axi's source and sink, and saves what comes out."""

import itertools
import json
import logging
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

PERIOD_NS = 10


class BusWithoutLast(AxiStreamBus):
    """Without tlast, each beat is a frame of its own."""

    _optional_signals = ("tvalid", "tready")


def pauses(chance: float) -> Iterator[bool]:
    return (random.random() < chance for _ in itertools.count())


@cocotb.test()
async def exchange(ports: Any) -> None:
    job = json.loads(Path("data.json").read_text())
    ports.rst.value = 1
    Clock(ports.clk, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(ports.clk, 2)
    out_bus = AxiStreamBus if job["has_last"] else BusWithoutLast
    source = AxiStreamSource(AxiStreamBus.from_prefix(ports, "s_axis"), ports.clk, byte_lanes=1)
    sink = AxiStreamSink(out_bus.from_prefix(ports, "m_axis"), ports.clk, byte_lanes=1)
    for end, chance in ((source, job["idle"]), (sink, job["busy"])):
        end.log.setLevel(logging.WARNING)
        if chance:
            end.set_pause_generator(pauses(chance))
    await ClockCycles(ports.clk, 1)
    ports.rst.value = 0

    started = time.perf_counter()
    for frame in job["frames"]:
        source.send_nowait([int(word, 16) for word in frame])
    frames: list[list[str]] = []
    beats = 0
    while beats < job["out_beats"]:
        frame = await with_timeout(sink.recv(), job["patience"] * PERIOD_NS, "ns")
        frames.append([f"{word:x}" for word in frame.tdata])
        beats += len(frames[-1])
    seconds = time.perf_counter() - started
    await ClockCycles(ports.clk, job["drain"])
    assert sink.empty() and sink.idle(), "more came out than was expected"
    Path("frames.json").write_text(json.dumps({"frames": frames, "seconds": seconds}))
