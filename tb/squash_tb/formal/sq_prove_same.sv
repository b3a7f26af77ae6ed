// Two copies of a stream module, fed alike, must look alike at their ports on every clock.
// The mutation check switches a fault on in one copy. Data counts only while it is valid.
`default_nettype none

module sq_prove_same #(
    parameter integer IN_W  = 2,  // bits of s_axis_tdata
    parameter integer OUT_W = 2   // bits of m_axis_tdata
) (
    input wire          clk,
    input wire [IN_W:0] anything
);
  wire rst, s_axis_tvalid, s_axis_tlast, m_axis_tready;
  wire [IN_W-1:0] s_axis_tdata;

  if (1) begin : golden
    `include "seen_ports.svh"
  end
  if (1) begin : faulty
    `include "seen_ports.svh"
  end

  sq_free_source #(IN_W + 1) source (
      clk, anything, rst, {s_axis_tlast, s_axis_tdata}, s_axis_tvalid, golden.s_axis_tready, m_axis_tready
  );

  always @* if (!rst) ports_agree : assert (golden.seen == faulty.seen);
endmodule

`default_nettype wire
