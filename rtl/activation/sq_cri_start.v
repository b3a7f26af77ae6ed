// The first step of a CRI unit: how far the starting line h lies from the line g that it meets.
//
// `gap` is |h - g| with FRAC fraction bits, and `above` says that h is the higher. `live` is clear where
// x is too far from the corner for any pass to matter. With `mirror`, the result hangs down from the
// function's top (1, or 1/4) instead of standing on 0.
//
//   sigmoid                h - g = 1/2 - |x|/4
//   derivative, |x| >= 1   h - g = n - m|x|
//   derivative, |x| < 1    h - g = 1/4 - (n - m|x|), mirrored
//
// The derivative's corners do not overlap, so one chain of passes serves them all. Magnitudes are taken
// by ones' complement, which is exact for numbers read as lying half a step above their codes.
//
// Latency: PIPELINE * sq_cri_start_clocks(DERIVATIVE, FRAC). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_start #(
    parameter integer DERIVATIVE = 0,   // 0 for the sigmoid, 1 for its derivative
    parameter integer IN_W       = 16,  // input bits
    parameter integer IN_FRAC    = 12,  // input fraction bits
    parameter integer FRAC       = 13,  // fraction bits of the gap
    parameter integer PIPELINE   = 0    // 1 puts a register after each adder
) (
    input  wire            clk,
    input  wire            ce,
    input  wire [IN_W-1:0] x,
    output wire [FRAC-2:0] gap,
    output wire            above,
    output wire            live,
    output wire            mirror
);

  `include "sq_cri.vh"

  wire negative, beyond;
  wire [FRAC-1:0] bits;  // x/4 for the sigmoid, x/8 for the derivative
  wire [FRAC+1:0] result;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (FRAC),
      .FRAC   (FRAC - 2 - DERIVATIVE)
  ) align (.x(x), .negative(negative), .bits(bits), .beyond(beyond));

  genvar i;
  generate
    if (DERIVATIVE == 0) begin : g_sigmoid
      // The corners lie at x = -2 and x = 2, where the top bit changes, so this needs no adder.
      wire [FRAC-2:0] distance = bits[FRAC-2:0] ^ {(FRAC - 1) {!bits[FRAC-1]}};
      assign result = {distance, !beyond && bits[FRAC-1] == negative, !beyond, !negative};
    end else begin : g_derivative
      localparam [31:0] M = sq_cri_slope(FRAC);
      localparam [31:0] N = sq_cri_fixed(293391, FRAC);
      localparam [31:0] N_ABOVE_TOP = sq_cri_fixed(43391, FRAC);

      // m|x| by shifts and adds, from the lowest bit of m.
      for (i = 0; i < FRAC; i = i + 1) begin : g_row
        wire [FRAC-1:0] magnitude, product;
        wire far;
        if (i == 0) begin : g_first
          assign {far, magnitude, product} = {beyond, bits ^ {FRAC{negative}}, {FRAC{1'b0}}};
        end else begin : g_next
          wire [FRAC:0] sum = {1'b0, g_row[i-1].product} + (M[i-1] ? {1'b0, g_row[i-1].magnitude} : 0);
          wire unused = sum[0];
          sq_delay #(
              .WIDTH (2 * FRAC + 1),
              .CLOCKS(M[i-1] ? PIPELINE : 0)
          ) row (
              .clk(clk),
              .ce (ce),
              .d  ({g_row[i-1].far, g_row[i-1].magnitude, sum[FRAC:1]}),
              .q  ({far, magnitude, product})
          );
        end
      end

      wire near = !g_row[FRAC-1].far;
      wire peak = near && g_row[FRAC-1].magnitude[FRAC-1:FRAC-3] == 3'd0;
      wire [FRAC-1:0] excess = g_row[FRAC-1].product - (peak ? N_ABOVE_TOP[FRAC-1:0] : N[FRAC-1:0]);
      wire under = excess[FRAC-1];
      wire unused = &{1'b0, g_row[FRAC-1].magnitude};
      assign result = {excess[FRAC-2:0] ^ {(FRAC - 1) {under}}, near && under != peak, near, peak};
    end
  endgenerate

  sq_delay #(
      .WIDTH (FRAC + 2),
      .CLOCKS(PIPELINE)
  ) stage (.clk(clk), .ce(ce), .d(result), .q({gap, above, live, mirror}));

endmodule

`default_nettype wire
