"""What the bytes on the link mean to each kind of design."""

from functools import cached_property
from typing import Protocol

import numpy as np

from squash_model import rtl
from squash_model.rtl import stream_ports
from squash_model.targets.boards import Board
from squash_tb.bus import Bus
from squash_tb.dut import Dut

from ..design import Design
from ..synthesis.design import family_for
from .link import Link
from .overlay import Overlay
from .shell import Core

_MODULE = "sq_board_core"


class Client(Protocol):
    @property
    def core(self) -> Core:
        """What the bitstream holds."""

    def start(self, link: Link) -> None:
        """Make the core ready after a reset."""

    def run(self, link: Link, codes: np.ndarray) -> np.ndarray:
        """The output codes for input codes [frames, rows, columns, channels]."""


def client_for(design: Design, board: Board) -> Client:
    if "overlay" in design.manifest:
        return Overlay(design, board)
    family_for(design, part=board.device)
    return Streaming(design)


class Streaming:
    """A streaming design's beats, each in whole bytes, lowest first."""

    def __init__(self, design: Design) -> None:
        self.datapath = design.datapath

    @cached_property
    def core(self) -> Core:
        path = self.datapath
        in_w, out_w = (8 * _bytes(bus) for bus in (path.in_bus, path.out_bus))
        module = f"""\
module {_MODULE} (
    input wire clk, input wire rst,
    input wire [7:0] s_axis_tdata, input wire s_axis_tvalid, output wire s_axis_tready,
    output wire [7:0] m_axis_tdata, output wire m_axis_tvalid, input wire m_axis_tready
);
  wire [{in_w - 1}:0] wide_data;
  wire [{path.in_bus.width - 1}:0] in_data = wide_data[{path.in_bus.width - 1}:0];
  wire [{out_w - 1}:0] out_data;
  wire in_valid, in_ready, in_last, out_valid, out_ready;

  sq_gearbox #(.IN_W(8), .OUT_W({in_w})) joins (
      .clk(clk), .rst(rst), {stream_ports("s", "s_axis_t")},
      .m_axis_tdata(wide_data), .m_axis_tvalid(in_valid), .m_axis_tready(in_ready)
  );
  sq_counter #(.COUNT({path.in_frame})) beats (
      .clk(clk), .rst(rst), .ce(in_valid && in_ready), .value(), .last(in_last)
  );
  {path.dut.module} network (
      .clk(clk), .rst(rst), {stream_ports("s", "in_")}, .s_axis_tlast(in_last),
      {stream_ports("m", "out_")}, .m_axis_tlast(), .frame_error()
  );
  sq_gearbox #(.IN_W({out_w}), .OUT_W(8)) splits (
      .clk(clk), .rst(rst), {stream_ports("s", "out_")},
      {stream_ports("m", "m_axis_t")}
  );
endmodule
"""
        text = rtl.module_file("It gives a design a byte stream each way.", module)
        return Core(Dut(_MODULE, {}, rtl.sources("sq_gearbox"), {**path.dut.files, f"{_MODULE}.v": text}))

    def start(self, link: Link) -> None:
        """Its weights are in the bitstream."""

    def run(self, link: Link, codes: np.ndarray) -> np.ndarray:
        path = self.datapath
        size = _bytes(path.out_bus)
        data = path.in_bus.pack(path.to_lanes(codes)).tobytes()
        answer = link.exchange(data, len(codes) * path.out_frame * size, path.patience)
        words = np.frombuffer(answer, np.uint8).reshape(-1, size)
        return path.from_lanes(path.out_bus.unpack(words), len(codes))


def _bytes(bus: Bus) -> int:
    return -(-bus.width // 8)
