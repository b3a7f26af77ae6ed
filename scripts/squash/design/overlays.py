"""What an overlay puts into a design's folder: the engine at its board's size, and the network's program."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from squash_model import rtl, targets
from squash_model.errors import SquashError
from squash_model.graph import Graph
from squash_model.overlay import Size, compile_program, fit_for
from squash_model.targets import boards

from .stored import PROGRAM_FILE

_MOST_BITS = 8


def board_for(name: boards.Board | Path | str, bits: int | None) -> boards.Board:
    """It refuses what it can before the calibration."""
    board = boards.board(name)
    fit_for(board.device.name)
    if bits is not None and bits > _MOST_BITS:
        raise SquashError(f"the overlay takes up to {_MOST_BITS} bits, not --bits {bits}")
    return board


def build(
    network: Graph, board: boards.Board, top: str
) -> tuple[dict[str, Any], dict[str, str], dict[str, bytes]]:
    """Its part of the manifest, its Verilog, and its other files."""
    size = fit_for(board.device.name).size
    program = compile_program(network, size)
    manifest = {
        "leaves": size.family,
        "device": board.device.name,
        "clocks_per_frame": program.clocks_per_frame,
        "latency_clocks": program.clocks_per_frame,
        "output": {"lanes": 1, "lane_bits": network.maps[-1].format.width},
        "estimate": {
            name: {
                "with_dsp": size.cost(each, True).rounded(),
                "without_dsp": size.cost(each, False).rounded(),
            }
            for name, each in targets.FAMILIES.items()
        },
        "blocks": program.layers,
        "overlay": {
            "board": board.name,
            "size": asdict(size),
            "clocks": program.clocks,
            "memory": program.memory,
            "frames": asdict(program.frames),
        },
    }
    return manifest, {f"{top}.v": _top(top, size)}, {PROGRAM_FILE: program.image}


def _top(top: str, size: Size) -> str:
    ports = ["clk", "rst", *(f"{side}_axis_t{name}" for side in "sm" for name in ("data", "valid", "ready"))]
    module = f"""\
module {top} (
    input  wire clk,
    input  wire rst,
    input  wire [7:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [7:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  sq_overlay #(
{rtl.parameter_list(size.parameters, " " * 6)}
  ) overlay (
      {",\n      ".join(f".{port}({port})" for port in ports)}
  );
endmodule
"""
    return rtl.module_file(f"It sets the overlay's size. The network is in {PROGRAM_FILE}.", module)
