// tanh(x) as 2 sigmoid(2x) - 1, never more than one output step from the true value. It is monotonic, and
// 0 at x = 0.
//
// x: two's complement, IN_FRAC fraction bits. y: two's complement, OUT_FRAC + 1 bits.
// Latency: see sq_activation_latency. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_tanh #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 16
    parameter integer PIPELINE = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire [  OUT_FRAC:0] y
);

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE), .PRECISE(1))
      check ();

  wire [OUT_FRAC:0] sigmoid;

  assign y = {!sigmoid[OUT_FRAC], sigmoid[OUT_FRAC-1:0]};

  sq_precise #(
      .DERIVATIVE(0),
      .IN_W      (IN_W),
      .IN_FRAC   (IN_FRAC - 1),
      .OUT_FRAC  (OUT_FRAC + 1),
      .PIPELINE  (PIPELINE)
  ) unit (.clk(clk), .ce(ce), .x(x), .y(sigmoid));

endmodule

`default_nettype wire
