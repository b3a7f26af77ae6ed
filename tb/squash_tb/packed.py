"""Whole frames through a design that has a DMA engine's ports."""

from dataclasses import dataclass, replace

import numpy as np

from squash_model import rtl
from squash_model.fixed import Format
from squash_model.graph import Map
from squash_model.packing import Packing

from .bus import Bus
from .dut import Dut
from .frames import Datapath
from .launcher import SimulationError

_TOP = "sq_keep_in_data"


@dataclass(frozen=True)
class PackedDatapath(Datapath):
    """The harness has no tkeep, so each byte travels in a lane of nine bits, under its bit of tkeep."""

    packing: Packing
    sent: Map  # the result, in the format of its codes on the bus

    @classmethod
    def around(cls, plain: Datapath, packing: Packing) -> PackedDatapath:
        size = packing.bus_bytes
        lanes, sent = Bus(Format(9, False), size), plain.result._replace(format=plain.out_bus.format)
        latency = plain.latency + packing.beats(plain.source) + packing.beats(sent)
        return cls(
            _keep_in_data(plain.dut, size), plain.source, plain.result, lanes, lanes, latency, packing, sent
        )

    @property
    def in_frame(self) -> int:
        return self.packing.beats(self.source)

    @property
    def out_frame(self) -> int:
        return self.packing.beats(self.sent)

    def to_lanes(self, codes: np.ndarray) -> np.ndarray:
        return self._lanes(codes, self.source)

    def from_lanes(self, lanes: np.ndarray, frames: int) -> np.ndarray:
        packets, codes = lanes.reshape(frames, -1), self.sent.format
        maps = rtl.unpack_lanes(packets.astype(np.uint8), self.sent.size, codes.width, codes.signed)
        if not np.array_equal(self._lanes(maps, self.sent), packets):
            raise SimulationError("m_axis_tkeep does not mark exactly the bytes of each frame")
        return maps.reshape(frames, *self.result.shape)

    def _lanes(self, codes: np.ndarray, frame: Map) -> np.ndarray:
        data, keep = self.packing.packets(codes, frame.format.width)
        return keep.astype(np.int64) << 8 | data


def _keep_in_data(dut: Dut, size: int) -> Dut:
    def picked(net: str, low: int, bits: int) -> str:
        return "{" + ", ".join(f"{net}[{9 * n + low}+:{bits}]" for n in reversed(range(size))) + "}"

    sides = "".join(
        f"      .{side}data({picked(f'{side}data', 0, 8)}), .{side}keep({picked(f'{side}data', 8, 1)}),\n"
        + "".join(f"      .{side}{name}({side}{name}),\n" for name in ("valid", "ready", "last"))
        for side in ("s_axis_t", "m_axis_t")
    )
    module = f"""\
module {_TOP} (
    input  wire clk, rst, s_axis_tvalid, s_axis_tlast, m_axis_tready,
    input  wire [{9 * size - 1}:0] s_axis_tdata,
    output wire s_axis_tready, m_axis_tvalid, m_axis_tlast, frame_error,
    output wire [{9 * size - 1}:0] m_axis_tdata
);
  {dut.module} network (
{sides}      .clk(clk), .rst(rst), .frame_error(frame_error)
  );
endmodule
"""
    text = rtl.module_file("It carries tkeep in tdata.", module)
    return replace(dut, module=_TOP, sources=(), texts={**dut.files, f"{_TOP}.v": text})
