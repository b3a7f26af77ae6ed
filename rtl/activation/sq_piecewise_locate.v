// Finds the piece of sq_piecewise that a code lies in, and its position there.
//
// A zone is an aligned run of 2^SIZE codes, cut into pieces of 2^PIECE_SIZE codes that are numbered in order.
// Its 64 bits in ZONE_TABLE are {first code: 32, SIZE: 8, PIECE_SIZE: 8, first piece: 16}. The first piece's
// number is a multiple of the count. Zones do not overlap, but may share a constant piece.
//
// The position is the top TERMS bits of a window: the low PIECE_SIZE bits of the code, but at least WINDOW
// and at most WINDOW + SHIFTS of them. It is in Gray code, so a choice of two windows fits one LUT4 a bit.
// Latency: PIPELINE * 2. Rate: one code a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_piecewise_locate #(
    parameter integer CODE_W  = 4,  // bits of a code, at least WINDOW + SHIFTS
    parameter integer PIECE_W = 1,  // bits of a piece's number
    parameter integer TERMS   = 2,  // bits of the position, at least 2
    parameter integer WINDOW  = 3,  // bits of the narrowest window
    parameter integer SHIFTS  = 0,  // how many more the widest has
    parameter integer ZONES   = 1,  // how many
    parameter [64*ZONES-1:0] ZONE_TABLE = 64'h04030000,  // zone 0 lowest
    parameter integer PIPELINE = 0  // 0 is combinational, 1 is pipelined
) (
    input  wire               clk,
    input  wire               ce,
    input  wire [ CODE_W-1:0] code,
    input  wire               below,    // stands for every bit below the code's last
    output wire [PIECE_W-1:0] piece,
    output wire [  TERMS-1:0] position
);

  localparam SHIFT_W = $clog2(SHIFTS + 1) + 1;
  localparam PLACE_W = SHIFT_W + PIECE_W;

  wire [31:0] long_code = {{(32 - CODE_W) {1'b0}}, code};

  // A tree of ORs: node n joins nodes 2n and 2n + 1, and the zones are its leaves.
  genvar n;
  generate
    for (n = 2 * ZONES - 1; n > 0; n = n - 1) begin : g_node
      wire [PLACE_W-1:0] place;
      if (n < ZONES) begin : g_join
        assign place = g_node[2*n].place | g_node[2*n+1].place;
      end else begin : g_zone
        localparam [63:0] ZONE = ZONE_TABLE[64*(n-ZONES)+:64];
        localparam integer SIZE = {24'd0, ZONE[31:24]}, PIECE_SIZE = {24'd0, ZONE[23:16]};
        localparam integer SHIFT = PIECE_SIZE < WINDOW ? 0 : PIECE_SIZE < WINDOW + SHIFTS ? PIECE_SIZE - WINDOW : SHIFTS;

        wire [31:0] number = {16'd0, ZONE[15:0]} | (long_code & (1 << SIZE) - 1) >> PIECE_SIZE;
        wire unused = &{1'b0, number};
        assign place = long_code >> SIZE == ZONE[63:32] >> SIZE ? {SHIFT[SHIFT_W-1:0], number[PIECE_W-1:0]} : 0;
      end
    end
  endgenerate

  // Every bit that some window reads, with the narrowest window's lowest, and one to spare.
  localparam SPAN = TERMS + SHIFTS + 1;

  wire [CODE_W+TERMS:0] padded = {1'b0, code, {TERMS{below}}};
  wire [SPAN-1:0] bits;
  wire [SHIFT_W-1:0] shift;
  wire [PIECE_W-1:0] early_piece;

  sq_delay #(
      .WIDTH (SPAN + PLACE_W),
      .CLOCKS(PIPELINE)
  ) decode (.clk(clk), .ce(ce), .d({padded[WINDOW+:SPAN], g_node[1].place}), .q({bits, shift, early_piece}));

  wire [SPAN-1:0] gray = (bits >> 1 ^ (shift[0] ? bits >> 2 : bits)) >> {shift >> 1, 1'b0};
  wire [SPAN-1:0] top = bits >> TERMS - 1 >> shift;
  wire unused = &{1'b0, padded, gray, top};

  sq_delay #(
      .WIDTH (PIECE_W + TERMS),
      .CLOCKS(PIPELINE)
  ) select (.clk(clk), .ce(ce), .d({early_piece, top[0], gray[TERMS-2:0]}), .q({piece, position}));

endmodule

`default_nettype wire
