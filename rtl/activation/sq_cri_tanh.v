// tanh(x) as 2 g(2x) - 1, where g is the CRI sigmoid. It is within 2 output steps of that formula,
// monotonic, and 0 at x = 0.
//
// x: two's complement, IN_FRAC fraction bits. y: two's complement, OUT_FRAC + 1 bits.
// Latency: PIPELINE * (Q + 2) enabled clocks. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_tanh #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 30
    parameter integer Q        = 4,   // interpolation level, 1 to 4
    parameter integer PIPELINE = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire [  OUT_FRAC:0] y
);

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE)) check ();

  wire [OUT_FRAC:0] sigmoid;

  assign y = {!sigmoid[OUT_FRAC], sigmoid[OUT_FRAC-1:0]};

  sq_cri_unrolled #(
      .DERIVATIVE(0),
      .IN_W      (IN_W),
      .IN_FRAC   (IN_FRAC - 1),
      .OUT_FRAC  (OUT_FRAC + 1),
      .Q         (Q),
      .PIPELINE  (PIPELINE)
  ) unit (.clk(clk), .ce(ce), .x(x), .y(sigmoid));

endmodule

`default_nettype wire
