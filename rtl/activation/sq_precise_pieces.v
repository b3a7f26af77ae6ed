// The tail of the sigmoid, sigmoid(-|x|), or its derivative, from linear pieces that widen as the curve
// flattens. The table comes from sq_precise_tables.vh, and holds for any number of input fraction bits.
//
// |x| is cut into zones 2 wide. Each zone has half as many pieces as the one before, and the last as many
// as the one before. A piece stores the value at its centre, and a slope for each half. Past the zones,
// the curve is under three steps: it reads as two for the next 1/2 if need be (the skirt), then one, then 0.
//
// `tail` and `lift` are as sq_precise describes them.
// Latency: PIPELINE * (3 + TERMS / 2). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_precise_pieces #(
    parameter integer DERIVATIVE = 0,   // 0 for the sigmoid, 1 for its derivative
    parameter integer IN_W       = 16,  // input bits
    parameter integer IN_FRAC    = 12,  // input fraction bits
    parameter integer OUT_FRAC   = 12,  // output fraction bits, for which a table must exist
    parameter integer PIPELINE   = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire                negative,
    output wire [OUT_FRAC-1:0] tail,
    output wire                lift
);

  `include "sq_precise.vh"
  `include "sq_precise_tables.vh"

  localparam [39:0] SHAPE = sq_precise_shape(DERIVATIVE, OUT_FRAC);
  localparam integer ZONES = {24'd0, SHAPE[39:32]};
  localparam integer PIECE_W = {24'd0, SHAPE[31:24]};  // bits of a piece's number
  localparam integer TERMS = {24'd0, SHAPE[23:16]};  // bits of the position inside a piece
  localparam integer GUARD = {24'd0, SHAPE[15:8]};  // bits below the output's last
  localparam integer SLOPE_W = {24'd0, SHAPE[7:0]};

  localparam VALUE_W = OUT_FRAC - 1 + GUARD;
  localparam PIECES = 1 << PIECE_W;
  localparam TABLE = sq_precise_table(DERIVATIVE, OUT_FRAC);
  localparam ZONE_W = $clog2(ZONES);
  localparam OFFSET_W = PIECE_W - 1 + TERMS;  // bits of |x| inside a zone
  localparam FAINT = (OUT_FRAC * 710 + 1023) / 1024;  // OUT_FRAC ln 2, where the curve falls below one step

  wire sign, beyond;
  wire [OFFSET_W+2:0] bits;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (OFFSET_W + 3),
      .FRAC   (OFFSET_W - 1)
  ) align (.x(x), .negative(sign), .bits(bits), .beyond(beyond));

  // Comparisons with constants are written as look-ups, because Yosys would give each a carry chain.
  localparam [15:0] INSIDE = (1 << 2 * ZONES) - 1, VISIBLE = (1 << FAINT) - 1;
  localparam [31:0] SKIRT = (OUT_FRAC - 1) * 710 > 2 * ZONES * 1024 ? 1 << 4 * ZONES : 0;

  wire [OFFSET_W+2:0] magnitude = bits ^ {(OFFSET_W + 3) {sign}};
  wire [3:0] whole = magnitude[OFFSET_W+2-:4];
  wire [ZONE_W-1:0] zone = whole[ZONE_W:1];
  wire odd = zone[0] || (ZONES % 2 == 1 && zone[ZONE_W-1]);  // the zone's shift is odd
  wire unused_bits = &{1'b0, magnitude};

  // A piece's number is a 1 for each zone before its own, then a 0, then its bits of |x| in reverse, so
  // that those need no shifter. The last zone has a 1 in place of the 0. The position's Gray code for
  // an even shift and the next share one operand, so that a choice between the two fits one LUT4.
  genvar z, i;
  generate
    for (z = 0; z < ZONES; z = z + 1) begin : g_zone
      localparam SHIFT = z < ZONES - 1 ? z : ZONES - 2;
      localparam EVEN = SHIFT / 2 * 2;

      wire [PIECE_W-1:0] piece;
      wire half = magnitude[SHIFT+TERMS-1];
      wire [TERMS-2:0] gray = bits[EVEN+1+:TERMS-1]
                            ^ (odd && EVEN + 2 < ZONES ? bits[EVEN+2+:TERMS-1] : bits[EVEN+:TERMS-1]);
      wire [PIECE_W+TERMS-1:0] here = {piece, half, gray};
      wire [PIECE_W+TERMS-1:0] chosen;

      for (i = 0; i < PIECE_W; i = i + 1) begin : g_bit
        assign piece[i] = i < PIECE_W - 1 - SHIFT ? magnitude[OFFSET_W-1-i] : PIECE_W - 1 - i < z;
      end
      if (z == 0) begin : g_first
        assign chosen = here;
      end else begin : g_next
        localparam [(1<<ZONE_W)-1:0] REACHED = {(1 << ZONE_W) {1'b1}} << z;
        assign chosen = REACHED[zone] ? here : g_zone[z-1].chosen;
      end
    end
  endgenerate

  wire [PIECE_W+TERMS-1:0] place;

  sq_delay #(
      .WIDTH (PIECE_W + TERMS),
      .CLOCKS(PIPELINE)
  ) locate (.clk(clk), .ce(ce), .d(g_zone[ZONES-1].chosen), .q(place));

  wire [SLOPE_W-1:0] early_slope, slope;
  wire [TERMS-1:0] flips;
  wire [SLOPE_W:0] product;
  wire [PIECE_W:0] slope_address;

  // The half's bit goes just above the four that one LUT4 takes.
  generate
    if (PIECE_W > 4) begin : g_banks
      assign slope_address = {place[TERMS+4+:PIECE_W-4], place[TERMS-1], place[TERMS+:4]};
    end else begin : g_one_bank
      assign slope_address = {place[TERMS-1], place[TERMS+:PIECE_W]};
    end
  endgenerate

  sq_table #(
      .WIDTH   (SLOPE_W),
      .DEPTH   (2 * PIECES),
      .CONTENTS(TABLE[0+:2*PIECES*SLOPE_W])
  ) slopes (.address(slope_address), .word(early_slope));

  sq_delay #(
      .WIDTH (SLOPE_W + TERMS),
      .CLOCKS(PIPELINE)
  ) factors (.clk(clk), .ce(ce), .d({early_slope, place[TERMS-1:0]}), .q({slope, flips}));

  sq_reflect_multiply #(
      .WIDTH   (SLOPE_W),
      .TERMS   (TERMS),
      .PIPELINE(PIPELINE)
  ) multiply (.clk(clk), .ce(ce), .m(slope), .flips(flips), .product(product));

  // The centre value is looked up late, because a piece's number needs fewer registers than it does.
  wire [PIECE_W-1:0] late_piece;
  wire [VALUE_W-1:0] early_value, value;

  sq_delay #(
      .WIDTH (PIECE_W),
      .CLOCKS(PIPELINE * (TERMS / 2))
  ) number (.clk(clk), .ce(ce), .d(place[TERMS+:PIECE_W]), .q(late_piece));

  sq_table #(
      .WIDTH   (VALUE_W),
      .DEPTH   (PIECES),
      .CONTENTS(TABLE[2*PIECES*SLOPE_W+:PIECES*VALUE_W])
  ) values (.address(late_piece), .word(early_value));

  sq_delay #(
      .WIDTH (VALUE_W),
      .CLOCKS(PIPELINE)
  ) centre (.clk(clk), .ce(ce), .d(early_value), .q(value));

  wire late_sign, in_table, skirt, visible;

  sq_delay #(
      .WIDTH (4),
      .CLOCKS(PIPELINE * (2 + TERMS / 2))
  ) flags (
      .clk(clk),
      .ce (ce),
      .d  ({sign, beyond ? 3'b000 : {INSIDE[whole], SKIRT[magnitude[OFFSET_W+2-:5]], VISIBLE[whole]}}),
      .q  ({late_sign, in_table, skirt, visible})
  );

  wire [VALUE_W-1:0] sum = value + {{(VALUE_W - SLOPE_W) {product[SLOPE_W]}}, product[SLOPE_W-1:0]};
  wire unused_guard = &{1'b0, sum[GUARD-1:0]};
  wire [OUT_FRAC-1:0] outside = {{(OUT_FRAC - 1) {1'b0}}, skirt} << DERIVATIVE;
  wire lifted = visible && (DERIVATIVE != 0 ? !in_table && !skirt : late_sign);

  sq_delay #(
      .WIDTH (OUT_FRAC + 2),
      .CLOCKS(PIPELINE)
  ) result (
      .clk(clk),
      .ce (ce),
      .d  ({late_sign, in_table ? {1'b0, sum[VALUE_W-1:GUARD]} : outside, lifted}),
      .q  ({negative, tail, lift})
  );

endmodule

`default_nettype wire
