// One step of a right shift: by 0, 1, 2 or 3 times STEP places, keeping the sign and the low OUT_W bits.
//
// It passes on whether any step has dropped a one below those bits, or anything but the sign above them.
//
// Latency: one clock. Rate: one value a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_shift #(
    parameter integer IN_W  = 8,  // bits beside the sign
    parameter integer OUT_W = 4,  // likewise
    parameter integer STEP  = 1
) (
    input  wire             clk,
    input  wire [      1:0] times,
    input  wire [ IN_W+2:0] x,      // {inexact, overflowed, sign, bits}
    output reg  [OUT_W+2:0] y
);
  wire inexact = x[IN_W+2], overflowed = x[IN_W+1], sign = x[IN_W];
  wire [IN_W+3*STEP-1:0] extended = {{(3 * STEP) {sign}}, x[IN_W-1:0]};
  wire [4*OUT_W-1:0] kept;
  wire [3:0] below, above;

  genvar n;
  generate
    for (n = 0; n < 4; n = n + 1) begin : g_choice
      assign kept[n*OUT_W+:OUT_W] = extended[n*STEP+:OUT_W];
      assign below[n] = (extended & ~({(IN_W + 3 * STEP) {1'b1}} << n * STEP)) != 0;
      assign above[n] = (extended ^ {(IN_W + 3 * STEP) {sign}}) >> (n * STEP + OUT_W) != 0;
    end
  endgenerate

  wire [2*OUT_W-1:0] half = times[1] ? kept[2*OUT_W+:2*OUT_W] : kept[0+:2*OUT_W];
  always @(posedge clk)
    y <= {inexact || below[times], overflowed || above[times], sign, times[0] ? half[OUT_W+:OUT_W] : half[0+:OUT_W]};
endmodule

`default_nettype wire
