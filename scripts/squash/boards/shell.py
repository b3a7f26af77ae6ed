"""The thin top that puts a core behind a board's PLL and serial link."""

import hashlib
from dataclasses import dataclass, replace

from squash_model import link, rtl
from squash_model.rtl import stream_ports
from squash_model.targets.boards import Board
from squash_model.targets.pll import Clock
from squash_tb.dut import Dut
from squash_tb.primitives import with_primitives

TOP = "sq_board_top"
SHELL_LUTS, SHELL_FLIP_FLOPS, SHELL_BLOCK_RAMS = 276, 217, 2  # on an iCE40


@dataclass(frozen=True)
class Core:
    """A module with clk, rst and a byte stream each way: s_axis and m_axis, with tdata, tvalid and tready."""

    dut: Dut
    clock_mhz: float | None = None  # the highest to try, in place of the board's
    leaves: str = "portable"  # or the family whose primitives it names


def buffer_bytes(board: Board) -> int:
    """The size of each of the link's two RAMs: one of the family's blocks."""
    return max(words for words, bits in board.device.family.ram_shapes if bits >= 8)


def identity(core: Core, board: Board) -> bytes:
    """What the board answers when the host opens the link. It covers all that the host relies on."""
    facts = f"{link.VERSION} {buffer_bytes(board)} {core.dut.digest}"
    return hashlib.sha256(facts.encode()).digest()[: link.IDENTITY_BYTES]


def bit_time(board: Board, clock: Clock) -> int:
    """In 64ths of a clock."""
    return round(64e6 * clock.mhz / board.baud)


def pins(board: Board) -> dict[str, str]:
    """The pin of each of the top's ports."""
    high = {f"high{number}": pin for number, pin in enumerate(board.high_pins)}
    return {"oscillator": board.oscillator_pin, "rx": board.rx_pin, "tx": board.tx_pin, **high}


def around_netlist(core: Core, board: Board, clock: Clock) -> Dut:
    """The top for synthesis, without the core, which is mapped apart with its parameters."""
    pll: rtl.Parameters = {
        "FAMILY": board.device.family.name,
        "DIVIDE_IN": clock.divide_in,
        "MULTIPLY": clock.multiply,
        "DIVIDE_OUT": clock.divide_out,
        "OSCILLATOR_KHZ": round(1000 * board.oscillator_mhz),
        "ON_PAD": int(board.oscillator_on_pll_pad),
        "OSCILLATOR_MHZ": f"{board.oscillator_mhz:g}",
        "DEVICE": str(board.device.nextpnr),
    }
    return _top(core, board, pll, bit_time(board, clock), {})


def around_source(core: Core, board: Board, bit_time: int) -> Dut:
    """The top for simulation, with the core's Verilog and a wire for the PLL."""
    top = _top(core, board, {"FAMILY": "portable"}, bit_time, core.dut.parameters)
    dut = core.dut if core.leaves == "portable" else with_primitives(core.dut, core.leaves)
    return replace(top, texts={**top.texts, **dut.files}, defines=core.dut.defines)


def _top(core: Core, board: Board, pll: rtl.Parameters, bit_time: int, parameters: rtl.Parameters) -> Dut:
    shell: rtl.Parameters = {
        "BIT_TIME": bit_time,
        "ADDRESS_W": buffer_bytes(board).bit_length() - 1,
        "IDENTITY": rtl.Bits(int.from_bytes(identity(core, board), "little"), 8 * link.IDENTITY_BYTES),
    }
    high = list(pins(board))[3:]
    module = f"""\
module {TOP} (input wire oscillator, input wire rx, {", ".join(f"output wire {n}" for n in ("tx", *high))});
  wire clk, locked, rst, in_valid, in_ready, out_valid, out_ready;
  wire [7:0] in_data, out_data;
{"".join(f"  assign {port} = 1'b1;\n" for port in high)}
  sq_pll #(
{rtl.parameter_list(pll)}
  ) pll (.oscillator(oscillator), .clk(clk), .locked(locked));
  sq_shell #(
{rtl.parameter_list(shell)}
  ) shell (
      .clk(clk), .locked(locked), .rx(rx), .tx(tx), .core_rst(rst),
      {stream_ports("m", "in_")},
      {stream_ports("s", "out_")}
  );
  {core.dut.module} {f"#(\n{rtl.parameter_list(parameters)}\n  ) " if parameters else ""}core (
      .clk(clk), .rst(rst),
      {stream_ports("s", "in_")},
      {stream_ports("m", "out_")}
  );
endmodule
"""
    text = rtl.module_file("It joins a core to a board's clock and serial port.", module)
    return Dut(TOP, {}, rtl.sources("sq_pll", "sq_shell"), {f"{TOP}.v": text})
