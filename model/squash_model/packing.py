"""Both of a design's streams at the width of a DMA engine's bus, with tkeep."""

from dataclasses import dataclass

import numpy as np

from . import rtl
from .errors import SquashError
from .graph import Graph, Map
from .plan import Plan, top_files
from .plan.glue import FrameOut

WIDTHS = (32, 64, 128)


def code_bytes(bits: int) -> int:
    return -(-bits // 8)


@dataclass(frozen=True)
class Packing:
    """A frame is one packet: its codes by row, column and channel, each in whole bytes, little-endian."""

    width: int

    def __post_init__(self) -> None:
        if self.width not in WIDTHS:
            raise SquashError(f"--bus-width is {', '.join(map(str, WIDTHS))}, not {self.width!r}")

    @property
    def bus_bytes(self) -> int:
        return self.width // 8

    def beats(self, frame: Map) -> int:
        return -(-frame.size * code_bytes(frame.format.width) // self.bus_bytes)

    def packets(self, codes: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
        """The bytes [frames, beats x bus bytes] for frames of codes, and their tkeep."""
        data = rtl.pack_lanes(codes.reshape(len(codes), -1), 8 * code_bytes(bits))
        padding = [(0, 0), (0, -data.shape[1] % self.bus_bytes)]
        return np.pad(data, padding), np.pad(np.ones_like(data), padding)

    def fewest_clocks(self, network: Graph, asked: int | None) -> int:
        """The clocks that a frame spends on the bus, which must be no more than were `asked` for."""
        fewest = max(self.beats(network.input), self.beats(FrameOut(network.maps[-1], 1).result))
        if asked is not None and asked < fewest:
            raise SquashError(f"{asked} clocks a frame is too few: a {self.width}-bit bus takes {fewest}")
        return fewest

    def clocks_per_frame(self, plan: Plan) -> int:
        first, last = plan.blocks[0], plan.blocks[-1]
        filled = -(-self.beats(last.result) * self.width // last.out_width)  # with the last beat's null bytes
        return max(plan.clocks_per_frame, self.beats(first.source), self.beats(last.result), filled)

    def top_files(self, plan: Plan, top: str) -> dict[str, str]:
        """The plan's own top as TOP_inner, inside one with the bus's ports."""
        first, last, size = plan.blocks[0], plan.blocks[-1], self.bus_bytes
        bits, channels = first.source.format.width, first.source.channels
        step = 8 * code_bytes(bits)
        module = f"""\
module {top} (
    input  wire clk,
    input  wire rst,
    input  wire [{self.width - 1}:0] s_axis_tdata,
    input  wire [{size - 1}:0] s_axis_tkeep,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    input  wire s_axis_tlast,
    output wire [{self.width - 1}:0] m_axis_tdata,
    output wire [{size - 1}:0] m_axis_tkeep,
    output wire m_axis_tvalid,
    input  wire m_axis_tready,
    output wire m_axis_tlast,
    output wire frame_error
);
  wire [{channels * step - 1}:0] in_data;
  wire [{channels * step // 8 - 1}:0] in_keep;
  wire [{last.out_width - 1}:0] out_data;
  wire [{self.width - 1}:0] bus_data;
  wire [{size - 1}:0] bus_keep;
  wire in_valid, in_ready, in_last, out_valid, out_ready, out_last, bus_valid, bus_ready, bus_last;
  wire wrong_length, part_pixel, part_beat;
  wire unused = &{{in_data, in_keep, part_beat}};

  assign frame_error = wrong_length || part_pixel;

  sq_repack #(.IN_BYTES({size}), .OUT_BYTES({channels * step // 8})) unpack (
      .clk(clk), .rst(rst), .incomplete(part_pixel),
      {rtl.stream_ports("s", "s_axis_t", "keep", "last")},
      {rtl.stream_ports("m", "in_", "keep", "last")}
  );
  {top}_inner network (
      .clk(clk), .rst(rst), .frame_error(wrong_length),
      .s_axis_tdata({_low_bits("in_data", channels, step, bits)}),
      .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tlast(in_last),
      {rtl.stream_ports("m", "out_", "last")}
  );
  sq_repack #(.IN_BYTES({last.out_width // 8}), .OUT_BYTES({size})) pack (
      .clk(clk), .rst(rst), .incomplete(part_beat),
      {rtl.stream_ports("s", "out_", "last")}, .s_axis_tkeep({{{last.out_width // 8}{{1'b1}}}}),
      {rtl.stream_ports("m", "bus_", "keep", "last")}
  );
  sq_register_slice #(.WIDTH({self.width + size + 1})) slice (
      .clk(clk), .rst(rst),
      .s_axis_tdata({{bus_last, bus_keep, bus_data}}), .s_axis_tvalid(bus_valid), .s_axis_tready(bus_ready),
      .m_axis_tdata({{m_axis_tlast, m_axis_tkeep, m_axis_tdata}}),
      .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule
"""
        comment = f"It puts {top}_inner on a {self.width}-bit bus: a frame is one packet of bytes."
        return top_files(plan, f"{top}_inner") | {f"{top}.v": rtl.module_file(comment, module)}


def _low_bits(net: str, lanes: int, step: int, bits: int) -> str:
    if step == bits:
        return net
    return "{" + ",\n          ".join(f"{net}[{n * step}+:{bits}]" for n in reversed(range(lanes))) + "}"
