// For simulation: the unit that the macro UNIT names, combinational in lane 0 and pipelined in lane 1.
// A wrong LATENCY shows as wrong outputs.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_unit_pair #(
    parameter integer IN_W    = 16,  // bits of x
    parameter integer OUT_W   = 16,  // bits of y
    parameter integer LATENCY = 1    // of the pipelined unit
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [   IN_W-1:0] s_axis_tdata,
    input  wire               s_axis_tvalid,
    output wire               s_axis_tready,
    output wire [2*OUT_W-1:0] m_axis_tdata,
    output wire               m_axis_tvalid,
    input  wire               m_axis_tready
);

  wire ce;
  wire [OUT_W-1:0] at_once;

  assign s_axis_tready = ce && !rst;

  sq_pipeline #(
      .STAGES(LATENCY)
  ) handshake (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tvalid(s_axis_tvalid),
      .ce           (ce),
      .m_axis_tvalid(m_axis_tvalid),
      .m_axis_tready(m_axis_tready)
  );

  `UNIT combinational (.clk(1'b0), .ce(1'b0), .x(s_axis_tdata), .y(at_once));
  `UNIT #(.PIPELINE(1)) pipelined (.clk(clk), .ce(ce), .x(s_axis_tdata), .y(m_axis_tdata[OUT_W+:OUT_W]));

  sq_delay #(
      .WIDTH (OUT_W),
      .CLOCKS(LATENCY)
  ) align (.clk(clk), .ce(ce), .d(at_once), .q(m_axis_tdata[0+:OUT_W]));

endmodule

`default_nettype wire
