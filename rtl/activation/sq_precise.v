// The body of sq_sigmoid, sq_tanh and sq_sigmoid_derivative: a look-up or linear pieces over |x|, whichever
// is smaller for the format, and then the sign.
//
// For the sigmoid, `tail` is sigmoid(-|x|) less one step. A negative x gets the step back through `lift`,
// unless the result should be 0. Any other x gets the tail inverted, which is 1 - sigmoid(-|x|) and cannot
// pass the largest code. For the derivative, `tail` is the result, and `lift` turns a 0 into one step.
//
// x: two's complement, IN_FRAC fraction bits. y: unsigned, OUT_FRAC bits, all of them fraction.
// Latency: PIPELINE * sq_precise_clocks(...). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_precise #(
    parameter integer DERIVATIVE = 0,   // 0 for the sigmoid, 1 for its derivative
    parameter integer IN_W       = 16,  // input bits
    parameter integer IN_FRAC    = 12,  // input fraction bits
    parameter integer OUT_FRAC   = 12,  // output bits: at most 17 for the sigmoid, 16 for the derivative
    parameter integer PIPELINE   = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire [OUT_FRAC-1:0] y
);

  `include "sq_precise.vh"

  wire negative, lift;
  wire [OUT_FRAC-1:0] tail;

  generate
    if (OUT_FRAC < 1 || OUT_FRAC > 17 - DERIVATIVE) begin : g_bad_out_frac
      sq_error_OUT_FRAC_must_be_1_to_16 error ();
    end else if (sq_uses_lookup(DERIVATIVE, IN_W, IN_FRAC, OUT_FRAC) != 0) begin : g_lookup
      sq_precise_lookup #(
          .DERIVATIVE(DERIVATIVE),
          .IN_W      (IN_W),
          .IN_FRAC   (IN_FRAC),
          .OUT_FRAC  (OUT_FRAC),
          .PIPELINE  (PIPELINE)
      ) method (.clk(clk), .ce(ce), .x(x), .negative(negative), .tail(tail), .lift(lift));
    end else begin : g_pieces
      sq_precise_pieces #(
          .DERIVATIVE(DERIVATIVE),
          .IN_W      (IN_W),
          .IN_FRAC   (IN_FRAC),
          .OUT_FRAC  (OUT_FRAC),
          .PIPELINE  (PIPELINE)
      ) method (.clk(clk), .ce(ce), .x(x), .negative(negative), .tail(tail), .lift(lift));
    end

    if (DERIVATIVE != 0) begin : g_even
      wire unused = negative;
      assign y = tail | {{(OUT_FRAC - 1) {1'b0}}, lift};
    end else begin : g_odd
      // Gates measure smaller than a carry chain after a short look-up, and after the pieces at 10 bits.
      localparam GATES = sq_lookup_width(0, IN_W, IN_FRAC, OUT_FRAC) <= 5
                      || OUT_FRAC == 10 && PIPELINE == 0 && sq_uses_lookup(0, IN_W, IN_FRAC, OUT_FRAC) == 0;

      wire [OUT_FRAC-1:0] lifted;

      // The inversion comes first, where it shares the LUT that a 6-input family needs before each carry.
      sq_increment #(
          .WIDTH(OUT_FRAC),
          .CHAIN(GATES ? 0 : 1)
      ) add_lift (.a(tail ^ {OUT_FRAC{!negative}}), .carry(lift), .sum(lifted));

      sq_delay #(
          .WIDTH (OUT_FRAC),
          .CLOCKS(PIPELINE)
      ) mirror (.clk(clk), .ce(ce), .d(lifted), .q(y));
    end
  endgenerate

endmodule

`default_nettype wire
