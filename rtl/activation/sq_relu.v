// max(x, 0), floored to OUT_FRAC fraction bits and saturating at the largest code.
//
// x: two's complement, IN_FRAC fraction bits. y: unsigned, OUT_FRAC bits, all of them fraction.
// Latency: PIPELINE enabled clocks. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_relu #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 30
    parameter integer PIPELINE = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire [OUT_FRAC-1:0] y
);

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE)) check ();

  wire negative, beyond;
  wire [OUT_FRAC-1:0] bits;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (OUT_FRAC),
      .FRAC   (OUT_FRAC)
  ) align (.x(x), .negative(negative), .bits(bits), .beyond(beyond));

  sq_delay #(
      .WIDTH (OUT_FRAC),
      .CLOCKS(PIPELINE)
  ) stage (.clk(clk), .ce(ce), .d(negative || beyond ? {OUT_FRAC{!negative}} : bits), .q(y));

endmodule

`default_nettype wire
