// For simulation: many activation units side by side, so that one build sweeps them all.
//
// Each unit reads the low bits of the input and drives the low bits of one lane. The lanes are lined up by
// sq_activation_latency, so a wrong latency shows as wrong outputs.
`default_nettype none

module sq_unit_bank #(
    parameter integer UNITS = 1,   // how many
    parameter integer IN_W  = 16,  // bits of the widest input
    parameter integer OUT_W = 13,  // bits of an output lane, at least any y's
    // For each unit, from the top: a name in 24 bytes; IN_W, IN_FRAC, OUT_FRAC, Q and PIPELINE in one each.
    parameter [UNITS*232-1:0] SETTINGS = {160'd0, "relu", 8'd16, 8'd12, 8'd12, 8'd4, 8'd1}
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [       IN_W-1:0] s_axis_tdata,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    output wire [UNITS*OUT_W-1:0] m_axis_tdata,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready
);

  `include "sq_activation.vh"

  localparam LATENCY = 24;  // more than any unit's

  wire ce;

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

  genvar i;
  generate
    for (i = 0; i < UNITS; i = i + 1) begin : g_unit
      localparam [191:0] NAME = SETTINGS[232*i+40+:192];
      localparam integer X_W = SETTINGS[232*i+32+:8], IN_FRAC = SETTINGS[232*i+24+:8];
      localparam integer OUT_FRAC = SETTINGS[232*i+16+:8], Q = SETTINGS[232*i+8+:8];
      localparam integer PIPELINE = SETTINGS[232*i+:8];
      localparam integer Y_W = sq_activation_y_width(NAME, X_W, IN_FRAC, OUT_FRAC);

      wire [  Y_W-1:0] y;
      wire [OUT_W-1:0] lane = {{(OUT_W - Y_W) {1'b0}}, y};

      sq_activation #(
          .FUNCTION(NAME),
          .IN_W    (X_W),
          .IN_FRAC (IN_FRAC),
          .OUT_FRAC(OUT_FRAC),
          .Q       (Q),
          .PIPELINE(PIPELINE)
      ) unit (.clk(clk), .ce(ce), .x(s_axis_tdata[X_W-1:0]), .y(y));

      sq_delay #(
          .WIDTH (OUT_W),
          .CLOCKS(LATENCY - sq_activation_latency(NAME, X_W, IN_FRAC, OUT_FRAC, Q, PIPELINE))
      ) align (.clk(clk), .ce(ce), .d(lane), .q(m_axis_tdata[i*OUT_W+:OUT_W]));
    end
  endgenerate

endmodule

`default_nettype wire
