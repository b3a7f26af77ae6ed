// e^-x for sq_softmax, with a small relative error, so that the errors of a long sum do not add up.
//
// e^-x is 2^-u with u = x log2(e). A table gives the power of u's fraction, and its whole part shifts that.
// The relative error is under 0.8 * 2^-ACCURACY before the shift drops bits, and e^0 is exactly 1.
//
// x: unsigned, IN_FRAC fraction bits. y: unsigned, one whole bit and OUT_FRAC fraction bits.
// Latency: 6 + sq_shipped_clocks(4000 + ACCURACY). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_softmax_exp #(
    parameter integer IN_W     = 16,  // input bits
    parameter integer IN_FRAC  = 12,  // input fraction bits
    parameter integer ACCURACY = 12,  // 1 to 16
    parameter integer OUT_FRAC = 19   // more than ACCURACY + 2
) (
    input  wire              clk,
    input  wire              ce,
    input  wire [  IN_W-1:0] x,
    output wire [OUT_FRAC:0] y
);

  `include "sq_shipped.vh"

  localparam FRAC = ACCURACY + 5, WHOLE = $clog2(OUT_FRAC);  // From 2^WHOLE on, y is 0.
  localparam W = WHOLE + FRAC;
  localparam TABLE_CLOCKS = sq_shipped_clocks(4000 + ACCURACY);
  // log2(e) is the sum of 2^-n for these n, to within 6e-7, but the term 2^-4 is subtracted.
  localparam [63:0] PLACES = {8'd0, 8'd1, 8'd4, 8'd8, 8'd10, 8'd12, 8'd14, 8'd17};

  wire [W-1:0] bits;
  wire unused_sign, beyond;

  sq_align #(
      .IN_W   (IN_W + 1),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (W),
      .FRAC   (FRAC)
  ) align (.x({1'b0, x}), .negative(unused_sign), .bits(bits), .beyond(beyond));

  // From the smallest term up, with a register after every second. A term is under 2^(W - PLACE), and the sum
  // so far under twice that.
  genvar i;
  generate
    for (i = 0; i < 8; i = i + 1) begin : g_row
      localparam integer PLACE = {24'd0, PLACES[8*i+:8]};
      localparam integer SUM_W = PLACE < W ? W - PLACE + 2 : 2;

      wire [W+1:0] x_in, x_out, earlier;
      wire [W+1:0] term = x_in >> PLACE;
      wire [SUM_W-1:0] sum, total;
      wire unused = &{1'b0, x_out, earlier, term};

      if (i == 0) begin : g_first
        assign {x_in, earlier} = {2'b0, bits, {(W + 2) {1'b0}}};
      end else begin : g_next
        assign {x_in, earlier} = {g_row[i-1].x_out, g_row[i-1].extended};
      end

      sq_adder #(
          .A_W  (SUM_W),
          .B_W  (SUM_W),
          .SUM_W(SUM_W)
      ) add (.a(PLACE == 4 ? ~term[SUM_W-1:0] : term[SUM_W-1:0]), .b(earlier[SUM_W-1:0]), .carry(PLACE == 4), .sum(sum));

      sq_delay #(
          .WIDTH (W + 2 + SUM_W),
          .CLOCKS(i % 2)
      ) stage (.clk(clk), .ce(ce), .d({x_in, sum}), .q({x_out, total}));

      wire [W+1:0] extended = {{(W + 2 - SUM_W) {PLACE == 4 && total[SUM_W-1]}}, total};
    end
  endgenerate

  wire [W+1:0] u = g_row[7].extended;
  wire [ACCURACY+3:0] power;
  wire [WHOLE:0] shift;
  wire vanishes;

  sq_shipped #(
      .LABEL   (4000 + ACCURACY),
      .IN_W    (ACCURACY + 4),
      .IN_FRAC (ACCURACY + 3),
      .OUT_W   (ACCURACY + 4),
      .OUT_FRAC(ACCURACY + 2),
      .PIPELINE(1)
  ) mantissa (.clk(clk), .ce(ce), .x({1'b0, u[FRAC-1:2]}), .y(power));

  sq_delay #(.WIDTH(WHOLE + 1), .CLOCKS(TABLE_CLOCKS)) exponent (.clk(clk), .ce(ce), .d(u[W:FRAC]), .q(shift));
  sq_delay #(.WIDTH(1), .CLOCKS(4 + TABLE_CLOCKS)) far (.clk(clk), .ce(ce), .d(beyond), .q(vanishes));

  // The shift takes two clocks: by up to 3, and then by the rest.
  wire [OUT_FRAC:0] unshifted = {power[ACCURACY+2:0], {(OUT_FRAC - ACCURACY - 2) {1'b0}}};
  wire unused = &{1'b0, u[W+1], u[1:0], power[ACCURACY+3]};
  reg [OUT_FRAC:0] nearly, shifted;
  reg [WHOLE-2:0] fours;

  always @(posedge clk)
    if (ce) begin
      nearly  <= unshifted >> shift[1:0];
      fours   <= shift[WHOLE:2] | {(WHOLE - 1) {vanishes}};
      shifted <= nearly >> {fours, 2'b0};
    end

  assign y = shifted;

endmodule

`default_nettype wire
