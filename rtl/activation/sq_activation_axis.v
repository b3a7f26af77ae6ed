// LANES activation units behind AXI4-Stream. tlast passes through with its beat.
//
// Lane 0 is lowest. Lanes are IN_W bits in and as wide as the unit's y out, with no padding. The whole
// pipeline stalls while the output waits, so s_axis_tready follows m_axis_tready in the same clock.
// Latency: the unit's, or 1 with PIPELINE = 0. Rate: one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_activation_axis #(
    parameter [8*24-1:0] FUNCTION = "cri_sigmoid",  // a unit's module name, without sq_
    parameter integer    IN_W     = 16,             // input bits in a lane
    parameter integer    IN_FRAC  = 12,             // input fraction bits
    parameter integer    OUT_FRAC = 12,             // output fraction bits
    parameter integer    Q        = 4,              // the CRI units' level
    parameter integer    PIPELINE = 1,              // 0 registers only the output, 1 is pipelined
    parameter integer    LANES    = 1               // samples in a beat
) (
    input  wire clk,
    input  wire rst,
    input  wire [LANES*IN_W-1:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    input  wire s_axis_tlast,
    output wire [LANES*sq_activation_y_width(FUNCTION, IN_W, IN_FRAC, OUT_FRAC)-1:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready,
    output wire m_axis_tlast
);

  `include "sq_activation.vh"

  localparam OUT_W = sq_activation_y_width(FUNCTION, IN_W, IN_FRAC, OUT_FRAC);
  localparam UNIT_LATENCY = sq_activation_latency(FUNCTION, IN_W, IN_FRAC, OUT_FRAC, Q, PIPELINE);
  localparam LATENCY = UNIT_LATENCY < 1 ? 1 : UNIT_LATENCY;

  wire advance;

  assign s_axis_tready = advance && !rst;

  sq_pipeline #(
      .STAGES(LATENCY)
  ) handshake (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tvalid(s_axis_tvalid),
      .ce           (advance),
      .m_axis_tvalid(m_axis_tvalid),
      .m_axis_tready(m_axis_tready)
  );

  sq_delay #(
      .WIDTH (1),
      .CLOCKS(LATENCY)
  ) last (.clk(clk), .ce(advance), .d(s_axis_tlast), .q(m_axis_tlast));

  genvar lane;
  generate
    if (LANES < 1) begin : g_bad_lanes
      sq_error_LANES_must_be_at_least_1 error ();
    end
    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      wire [ IN_W-1:0] x = s_axis_tdata[lane*IN_W+:IN_W];
      wire [OUT_W-1:0] y;

      sq_activation #(
          .FUNCTION(FUNCTION),
          .IN_W    (IN_W),
          .IN_FRAC (IN_FRAC),
          .OUT_FRAC(OUT_FRAC),
          .Q       (Q),
          .PIPELINE(PIPELINE)
      ) activation (.clk(clk), .ce(advance), .x(x), .y(y));

      sq_delay #(
          .WIDTH (OUT_W),
          .CLOCKS(LATENCY - UNIT_LATENCY)
      ) hold (.clk(clk), .ce(advance), .d(y), .q(m_axis_tdata[lane*OUT_W+:OUT_W]));
    end
  endgenerate

endmodule

`default_nettype wire
