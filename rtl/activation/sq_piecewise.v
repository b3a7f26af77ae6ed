// Any function of x, from a table of constant, linear or quadratic pieces of uneven size. `squash unit` finds
// the parameters for a function; sq_gelu, sq_silu and sq_softplus take theirs from shipped tables.
//
//   code  = x, or |x| if the function is folded
//   g     = the value of the code's piece, plus its slope and bend times the position inside it
//   y     = g, or g + max(x, 0), or for an odd function MIRROR - g where x is negative
//
// x: two's complement, IN_FRAC fraction bits. y: OUT_W bits, OUT_FRAC of them fraction.
// Latency: PIPELINE * sq_piecewise_clocks(TERMS, BENDS). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_piecewise #(
    parameter integer IN_W       = 4,  // input bits
    parameter integer IN_FRAC    = 2,  // input fraction bits
    parameter integer OUT_W      = 4,  // output bits
    parameter integer OUT_FRAC   = 2,  // output fraction bits
    parameter integer OUT_SIGNED = 1,  // 1 if y is two's complement
    parameter integer PIPELINE   = 0,  // 0 is combinational, 1 is pipelined
    // The code has WIDTH bits of x, FRAC of them fraction, and one more on top: the sign, or if the function
    // is folded, whether |x| is too large for the rest.
    parameter integer WIDTH      = 3,
    parameter integer FRAC       = 2,
    parameter integer FOLD       = 0,  // 0 for none, 1 for |x| by ones' complement, 2 for the exact |x|
    parameter integer RAMP       = 0,  // 1 adds max(x, 0)
    parameter integer RAMP_GUARD = 0,  // its bits below the output's last, at most GUARD
    parameter integer ODD        = 0,  // 1 takes MIRROR - g for a negative x; not with RAMP
    parameter integer MIRROR     = 0,  // in output steps
    parameter integer SATURATE   = 0,  // bit 0 holds y at its largest code, and bit 1 at its smallest
    parameter integer GUARD      = 0,  // bits of g below the output's last
    parameter integer TERMS      = 0,  // bits of the position: 0 for constant pieces, or at least 2
    parameter integer BENDS      = 0,  // how many of them also change the slope: 0 for linear pieces
    parameter integer WINDOW     = 0,  // as in sq_piecewise_locate
    parameter integer SHIFTS     = 0,
    parameter integer ZONES      = 1,
    parameter integer PIECE_W    = 1,  // there are 2^PIECE_W pieces
    parameter integer VALUE_W    = 4,  // bits of each piece's coefficients, in two's complement
    parameter integer SLOPE_W    = 1,
    parameter integer BEND_W     = 1,
    parameter [64*ZONES-1:0] ZONE_TABLE = 64'h04030000,
    parameter [(VALUE_W<<PIECE_W)-1:0] VALUE_TABLE = 8'hc4,  // piece 0 lowest
    parameter [(SLOPE_W<<PIECE_W)-1:0] SLOPE_TABLE = 0,
    parameter [(BEND_W<<PIECE_W)-1:0] BEND_TABLE = 0
) (
    input  wire             clk,
    input  wire             ce,
    input  wire [ IN_W-1:0] x,
    output wire [OUT_W-1:0] y
);

  `include "sq_piecewise.vh"

  function integer sq_max(input integer sq_a, input integer sq_b);
    sq_max = sq_a > sq_b ? sq_a : sq_b;
  endfunction

  localparam DIGITS = sq_max(TERMS, 2);
  localparam PRODUCT_CLOCKS = sq_piecewise_product_clocks(TERMS, BENDS);
  localparam RAMP_W = sq_max(IN_W - 1 - IN_FRAC + OUT_FRAC + RAMP_GUARD, 1);
  // Sums are as wide as they can get, but unless they saturate, no wider than y.
  localparam BASE_W = RAMP != 0 ? sq_max(VALUE_W, RAMP_W + 1 + GUARD - RAMP_GUARD) + 1
                    : ODD != 0 ? sq_max(VALUE_W, $clog2(sq_max(MIRROR, -MIRROR) + 2) + 1 + GUARD) + 1 : VALUE_W;
  localparam SUM_W = sq_max(TERMS == 0 ? BASE_W : sq_max(BASE_W, SLOPE_W + 1) + 1, GUARD + 1);
  localparam LONG_W = sq_max(SUM_W, OUT_W + GUARD) + 32;  // for extending signs

  wire negative, beyond;
  wire [WIDTH-1:0] bits;
  wire [WIDTH:0] magnitude;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (WIDTH),
      .FRAC   (FRAC)
  ) align (.x(x), .negative(negative), .bits(bits), .beyond(beyond));

  sq_increment #(
      .WIDTH(WIDTH + 1),
      .CHAIN(FOLD == 2 && WIDTH > 5 ? 1 : 0)
  ) negate (.a({1'b0, bits ^ {WIDTH{negative}}}), .carry(FOLD == 2 && negative), .sum(magnitude));

  wire [WIDTH:0] code;
  wire below;

  sq_delay #(
      .WIDTH (WIDTH + 2),
      .CLOCKS(PIPELINE)
  ) fold (
      .clk(clk),
      .ce (ce),
      .d  ({FOLD == 0 ? {negative, bits} : magnitude | {beyond, {WIDTH{1'b0}}}, FOLD == 1 && negative}),
      .q  ({code, below})
  );

  wire [PIECE_W-1:0] piece;
  wire [ DIGITS-1:0] position;

  sq_piecewise_locate #(
      .CODE_W    (WIDTH + 1),
      .PIECE_W   (PIECE_W),
      .TERMS     (DIGITS),
      .WINDOW    (WINDOW),
      .SHIFTS    (SHIFTS),
      .ZONES     (ZONES),
      .ZONE_TABLE(ZONE_TABLE),
      .PIPELINE  (PIPELINE)
  ) locate (.clk(clk), .ce(ce), .code(code), .below(below), .piece(piece), .position(position));

  // The value is looked up late, because a piece's number needs fewer registers than it does.
  wire [PIECE_W-1:0] late_piece;
  wire [VALUE_W-1:0] early_value, value;
  wire [RAMP_W-1:0] early_ramp, ramp;
  wire late_negative, unused_sign, unused_beyond;

  sq_delay #(
      .WIDTH (PIECE_W),
      .CLOCKS(PIPELINE * (PRODUCT_CLOCKS - 1))
  ) number (.clk(clk), .ce(ce), .d(piece), .q(late_piece));

  sq_table #(
      .WIDTH   (VALUE_W),
      .DEPTH   (1 << PIECE_W),
      .CONTENTS(VALUE_TABLE)
  ) values (.address(late_piece), .word(early_value));

  sq_delay #(
      .WIDTH (VALUE_W),
      .CLOCKS(PIPELINE)
  ) centre (.clk(clk), .ce(ce), .d(early_value), .q(value));

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (RAMP_W),
      .FRAC   (OUT_FRAC + RAMP_GUARD)
  ) rescale (.x(x), .negative(unused_sign), .bits(early_ramp), .beyond(unused_beyond));

  sq_delay #(
      .WIDTH (RAMP_W + 1),
      .CLOCKS(PIPELINE * (3 + PRODUCT_CLOCKS))
  ) input_copy (.clk(clk), .ce(ce), .d({negative, early_ramp}), .q({late_negative, ramp}));

  // ~(value - MIRROR - 1) is MIRROR - value, with the rounding of y mirrored too. Each choice comes after
  // its adder, where it shares the adder's LUT on iCE40.
  localparam integer SHORT_OF_MIRROR = -MIRROR - 1;
  wire [LONG_W-1:0] long_value = {{(LONG_W - VALUE_W) {value[VALUE_W-1]}}, value};
  wire [LONG_W-1:0] offset = ODD != 0 ? {{(LONG_W - 32) {MIRROR >= 0}}, SHORT_OF_MIRROR} << GUARD
                                      : {{(LONG_W - RAMP_W) {1'b0}}, ramp} << GUARD - RAMP_GUARD;
  wire [SUM_W-1:0] plain = long_value[SUM_W-1:0], moved = plain + offset[SUM_W-1:0];
  wire [SUM_W-1:0] early_base = RAMP != 0 && !late_negative ? moved : ODD != 0 && late_negative ? ~moved : plain;
  wire [LONG_W-1:0] long_base;
  wire [SUM_W-1:0] early_total, total;
  wire mirrored;

  sq_delay #(
      .WIDTH (BASE_W + 1),
      .CLOCKS(PIPELINE)
  ) base (
      .clk(clk),
      .ce (ce),
      .d  ({ODD != 0 && late_negative, early_base[BASE_W-1:0]}),
      .q  ({mirrored, long_base[BASE_W-1:0]})
  );

  assign long_base[LONG_W-1:BASE_W] = {(LONG_W - BASE_W) {long_base[BASE_W-1]}};

  generate
    if (TERMS == 0) begin : g_constant
      wire unused = &{1'b0, position, mirrored};
      assign early_total = long_base[SUM_W-1:0];
    end else begin : g_curved
      wire [SLOPE_W-1:0] slope;
      wire [BEND_W-1:0] bend;
      wire [SLOPE_W:0] product;
      wire reverse;

      sq_table #(
          .WIDTH   (SLOPE_W),
          .DEPTH   (1 << PIECE_W),
          .CONTENTS(SLOPE_TABLE)
      ) slopes (.address(piece), .word(slope));

      sq_table #(
          .WIDTH   (BEND_W),
          .DEPTH   (1 << PIECE_W),
          .CONTENTS(BEND_TABLE)
      ) bends (.address(piece), .word(bend));

      sq_delay #(
          .WIDTH (1),
          .CLOCKS(PIPELINE * 3)
      ) side (.clk(clk), .ce(ce), .d(ODD != 0 && negative), .q(reverse));

      sq_piecewise_product #(
          .SLOPE_W (SLOPE_W),
          .BEND_W  (BEND_W),
          .TERMS   (TERMS),
          .BENDS   (BENDS),
          .PIPELINE(PIPELINE)
      ) multiply (
          .clk     (clk),
          .ce      (ce),
          .slope   (slope),
          .bend    (bend),
          .position(position),
          .reverse (reverse),
          .product (product)
      );

      sq_adder #(
          .A_W  (SLOPE_W + 1),
          .B_W  (BASE_W),
          .SUM_W(SUM_W)
      ) add (.a(product), .b(long_base[BASE_W-1:0]), .carry(mirrored), .sum(early_total));
    end
  endgenerate

  sq_delay #(
      .WIDTH (SUM_W),
      .CLOCKS(PIPELINE)
  ) sum (.clk(clk), .ce(ce), .d(early_total), .q(total));

  localparam [OUT_W-1:0] LARGEST = {OUT_W{1'b1}} >> OUT_SIGNED;

  wire [LONG_W-1:0] long_total = {{(LONG_W - SUM_W) {total[SUM_W-1]}}, total};
  wire [LONG_W-1:0] excess = (long_total ^ {LONG_W{total[SUM_W-1]}}) >> GUARD + OUT_W - OUT_SIGNED;
  wire over = SATURATE % 2 == 1 && !total[SUM_W-1] && excess != 0;
  wire under = SATURATE >= 2 && total[SUM_W-1] && (excess != 0 || OUT_SIGNED == 0);
  wire unused = &{1'b0, long_value, offset, early_base, long_base, long_total};

  sq_delay #(
      .WIDTH (OUT_W),
      .CLOCKS(PIPELINE)
  ) result (.clk(clk), .ce(ce), .d(over ? LARGEST : under ? ~LARGEST : long_total[GUARD+:OUT_W]), .q(y));

endmodule

`default_nettype wire
