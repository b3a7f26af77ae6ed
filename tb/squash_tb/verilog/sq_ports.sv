// Brings out a stream module's ports for cocotbext-axi, with tlast whether or not the module has it.
`default_nettype none

module sq_ports #(
    parameter integer IN_W  = 8,  // bits of s_axis_tdata
    parameter integer OUT_W = 8   // bits of m_axis_tdata
) (
    input  wire             clk  /* verilator public_flat_rw */,
    input  wire             rst  /* verilator public_flat_rw */,
    input  wire [ IN_W-1:0] s_axis_tdata  /* verilator public_flat_rw */,
    input  wire             s_axis_tvalid  /* verilator public_flat_rw */,
    output wire             s_axis_tready  /* verilator public_flat_rd */,
    input  wire             s_axis_tlast  /* verilator public_flat_rw */,
    output wire [OUT_W-1:0] m_axis_tdata  /* verilator public_flat_rd */,
    output wire             m_axis_tvalid  /* verilator public_flat_rd */,
    input  wire             m_axis_tready  /* verilator public_flat_rw */,
    output wire             m_axis_tlast  /* verilator public_flat_rd */,
    output wire             frame_error  /* verilator public_flat_rd */
);
  // verilator coverage_off
  `include "dut.vh"
  // verilator coverage_on
endmodule

`default_nettype wire
