// The handshake of a pipeline of STAGES registers that all advance on `ce`. `ce` is also the input's tready.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pipeline #(
    parameter integer STAGES = 3  // 0 is combinational
) (
    input  wire clk,
    input  wire rst,
    input  wire s_axis_tvalid,
    output wire ce,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  wire [STAGES:0] valid;
  assign valid[0] = s_axis_tvalid;
  assign m_axis_tvalid = valid[STAGES];
  assign ce = m_axis_tready || !m_axis_tvalid;

  generate
    if (STAGES == 0) begin : g_wires
      wire unused = &{clk, rst};
    end else begin : g_registers
      reg [STAGES-1:0] full;
      assign valid[STAGES:1] = full;
      always @(posedge clk)
        if (rst) full <= 0;
        else if (ce) full <= valid[STAGES-1:0];
    end
  endgenerate
endmodule

`default_nettype wire
