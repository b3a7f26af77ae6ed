// Softplus, ln(1 + e^x), less than one output step from the true value.
//
// x: two's complement, IN_FRAC fraction bits. y: two's complement, with as many integer bits as x and OUT_FRAC
// fraction bits; it saturates. Latency: see sq_activation_latency. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_softplus #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 16
    parameter integer PIPELINE = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                             clk,
    input  wire                             ce,
    input  wire [                 IN_W-1:0] x,
    output wire [IN_W-IN_FRAC+OUT_FRAC-1:0] y
);

  `include "sq_shipped.vh"

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE), .PRECISE(1))
      check ();

  sq_shipped #(
      .LABEL   (sq_shipped_label("softplus", IN_W, IN_FRAC, OUT_FRAC)),
      .IN_W    (IN_W),
      .IN_FRAC (IN_FRAC),
      .OUT_W   (IN_W - IN_FRAC + OUT_FRAC),
      .OUT_FRAC(OUT_FRAC),
      .PIPELINE(PIPELINE)
  ) unit (.clk(clk), .ce(ce), .x(x), .y(y));

endmodule

`default_nettype wire
