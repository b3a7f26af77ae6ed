"""cocotbext-axi's byte-wide source and sink on a design's own ports, tkeep included."""

import json
import logging
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from squash_tb.benches.axis import pauses


@cocotb.test()
async def transfer(top):
    top.rst.value = 1
    Clock(top.clk, 10, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(top.clk, 2)
    source = AxiStreamSource(AxiStreamBus.from_prefix(top, "s_axis"), top.clk)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(top, "m_axis"), top.clk)
    for end in source, sink:
        end.log.setLevel(logging.WARNING)
        end.set_pause_generator(pauses(0.3))
    await ClockCycles(top.clk, 1)
    top.rst.value = 0
    answers = []
    for packet in json.loads(Path("data.json").read_text()):
        await source.send(bytes.fromhex(packet))
        answer = await with_timeout(sink.recv(), 100, "us")
        await source.wait()
        await ClockCycles(top.clk, 40)
        answers.append([bytes(answer.tdata).hex(), int(top.frame_error.value)])
    Path("answers.json").write_text(json.dumps(answers))
