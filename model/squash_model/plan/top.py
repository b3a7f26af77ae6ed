"""The thin top that wires a plan's modules. No name from the user's model goes into it."""

import re

from .. import rom
from ..errors import SquashError
from ..rtl import DEFAULT_TOP, Bits, parameter_list
from .block import Block
from .streams import Feed, Plan

_INLINE_BITS = 256  # Longer parameters go into an include file.
_KEYWORDS = """
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before begin
    bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking
    cmos config const constraint context continue cover covergroup coverpoint cross deassign default defparam
    design disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction
    endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram endproperty endsequence
    endspecify endtable endtask enum event eventually expect export extends extern final first_match for force
    foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins
    illegal_bins implements implies import incdir include initial inout input inside instance int integer
    interconnect interface intersect join join_any join_none large let liblist library local localparam logic
    longint macromodule matches medium modport module nand negedge nettype new nexttime nmos nor
    noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive priority
    program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand
    randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos
    rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence
    shortint shortreal showcancelled signed small soft solve specify specparam static string strong strong0
    strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
    timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique
    unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order wand weak
    weak0 weak1 while wildcard wire with within wor xnor xor
"""


def check_name(top: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", top) or top in _KEYWORDS.split():
        raise SquashError(f"the top's name must be a Verilog identifier that is not a keyword, not {top!r}")
    if top.lower().startswith("sq_"):
        raise SquashError(f"names that start with sq_ belong to the library: choose another than {top!r}")


def instance_name(index: int, block: Block) -> str:
    return f"u{index}_{block.module.removeprefix('sq_')}"


def top_files(plan: Plan, top: str = DEFAULT_TOP) -> dict[str, str]:
    """The top module and its include files and tables, by file name."""
    check_name(top)
    files, body = {}, []
    given = [block.parameters() for block in plan.blocks]
    for index, (block, parameters) in enumerate(zip(plan.blocks, given, strict=True)):
        name = instance_name(index, block)
        overrides = parameter_list(parameters, indent=" " * 6)
        if any(isinstance(value, Bits) and value.width > _INLINE_BITS for value in parameters.values()):
            files[f"{top}_{name}.vh"] = parameter_list(parameters) + "\n"
            overrides = f'      `include "{top}_{name}.vh"'
        body.append(_instance(plan, index, overrides))
    first, last = plan.blocks[0], plan.blocks[-1]
    files[f"{top}.v"] = f"""\
// Written by squash compile. It only connects the library's modules; report.md describes the design.
//
// In:  {_describe(first)}, a pixel a beat, in raster order, channel 0 lowest.
// Out: {_describe(last)}, {last.lanes} a beat in lanes of {last.result.format.width} bits, lane 0 lowest.
// A frame takes {plan.clocks_per_frame} clocks.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module {top} (
    input  wire clk,
    input  wire rst,
    input  wire [{first.in_width - 1}:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    input  wire s_axis_tlast,
    output wire [{last.out_width - 1}:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready,
    output wire m_axis_tlast,
    output wire frame_error
);
{"".join(body)}endmodule

`default_nettype wire
"""
    return files | rom.files(given)


def _describe(block: Block) -> str:
    rows, columns, channels, codes = block.source
    return (
        f"{rows} x {columns} x {channels} {'signed' if codes.signed else 'unsigned'} {codes.width}-bit codes"
    )


def _port_nets(prefix: str, bit: str = "") -> list[str]:
    return [f"{prefix}data", f"{prefix}valid{bit}", f"{prefix}ready{bit}"]


def _nets(plan: Plan, feed: Feed) -> list[str]:
    is_fork = plan.instances[feed.instance].block.outputs > 1
    return _port_nets(f"u{feed.instance}_", f"[{feed.output}]" if is_fork else "")


def _instance(plan: Plan, index: int, overrides: str) -> str:
    """The first instance takes the top's input, and the last one gives its output."""
    block, feeds = plan.instances[index]
    taken = [_nets(plan, feed) for feed in reversed(feeds)] or [_port_nets("s_axis_t")]
    sink, wires = "m_axis_t", ""
    if index < len(plan.instances) - 1:
        sink, each = f"u{index}_", f"[{block.outputs - 1}:0] " if block.outputs > 1 else ""
        wires = f"  wire [{block.out_width - 1}:0] {sink}data;\n  wire {each}{sink}valid, {sink}ready;\n"
    joined = [f"{{{', '.join(nets)}}}" if len(nets) > 1 else nets[0] for nets in zip(*taken, strict=True)]
    ports = [".clk(clk), .rst(rst)"]
    for side, nets in (("s_axis_t", joined), ("m_axis_t", _port_nets(sink))):
        ports.append(", ".join(f".{port}({net})" for port, net in zip(_port_nets(side), nets, strict=True)))
    for port, net in block.side_ports:
        if net is None:
            net = f"{sink}unused_{port}"
            wires += f"  wire {net};\n"
        ports.append(f".{port}({net})")
    connections = ",\n      ".join(ports)
    return (
        f"\n  // {block.role}, on {_describe(block)}\n{wires}"
        f"  {block.module} #(\n{overrides}\n  ) {instance_name(index, block)} (\n      {connections}\n  );\n"
    )
