// sq_piecewise with one of the tables that ship in sq_shipped_tables.vh.
//
// x: two's complement, IN_FRAC fraction bits. y: two's complement, OUT_FRAC fraction bits.
// Latency: PIPELINE * sq_shipped_clocks(LABEL). Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_shipped #(
    parameter integer LABEL    = 1112,  // which table: see sq_shipped.vh
    parameter integer IN_W     = 16,    // input bits
    parameter integer IN_FRAC  = 12,    // input fraction bits
    parameter integer OUT_W    = 16,    // output bits, 2 to 64
    parameter integer OUT_FRAC = 12,    // output fraction bits, as in the table
    parameter integer PIPELINE = 0      // 0 is combinational, 1 is pipelined
) (
    input  wire             clk,
    input  wire             ce,
    input  wire [ IN_W-1:0] x,
    output wire [OUT_W-1:0] y
);

  `include "sq_shipped.vh"
  `include "sq_shipped_tables.vh"

  localparam ZONES = sq_shipped_size(LABEL, 16), PIECE_W = sq_shipped_size(LABEL, 17);
  localparam VALUE_W = sq_shipped_size(LABEL, 13), SLOPE_W = sq_shipped_size(LABEL, 14);
  localparam BEND_W = sq_shipped_size(LABEL, 15);
  localparam TABLE = sq_shipped_table(LABEL);

  generate  // Yosys shows only one error, so a parameter that is illegal by itself comes before OUT_W.
    if (ZONES == 0) begin : g_bad_out_frac
      sq_error_OUT_FRAC_must_be_1_to_16 error ();
    end else if (IN_W < 2 || IN_W > 64) begin : g_bad_in_w
      sq_error_IN_W_must_be_2_to_64 error ();
    end else if (IN_FRAC > 64) begin : g_bad_in_frac
      sq_error_IN_FRAC_must_be_0_to_64 error ();
    end else if (OUT_W < 2 || OUT_W > 64) begin : g_bad_out_w
      sq_error_IN_W_minus_IN_FRAC_plus_OUT_FRAC_must_be_2_to_64 error ();
    end else begin : g_unit
      sq_piecewise #(
          .IN_W       (IN_W),
          .IN_FRAC    (IN_FRAC),
          .OUT_W      (OUT_W),
          .OUT_FRAC   (OUT_FRAC),
          .OUT_SIGNED (1),
          .PIPELINE   (PIPELINE),
          .WIDTH      (sq_shipped_size(LABEL, 0)),
          .FRAC       (sq_shipped_size(LABEL, 1)),
          .FOLD       (sq_shipped_size(LABEL, 2)),
          .RAMP       (sq_shipped_size(LABEL, 3)),
          .RAMP_GUARD (sq_shipped_size(LABEL, 4)),
          .ODD        (sq_shipped_size(LABEL, 5)),
          .MIRROR     (sq_shipped_size(LABEL, 6)),
          .SATURATE   (sq_shipped_size(LABEL, 7)),
          .GUARD      (sq_shipped_size(LABEL, 8)),
          .TERMS      (sq_shipped_size(LABEL, 9)),
          .BENDS      (sq_shipped_size(LABEL, 10)),
          .WINDOW     (sq_shipped_size(LABEL, 11)),
          .SHIFTS     (sq_shipped_size(LABEL, 12)),
          .VALUE_W    (VALUE_W),
          .SLOPE_W    (SLOPE_W),
          .BEND_W     (BEND_W),
          .ZONES      (ZONES),
          .PIECE_W    (PIECE_W),
          .ZONE_TABLE (TABLE[0+:64*ZONES]),
          .VALUE_TABLE(TABLE[64*ZONES+:VALUE_W<<PIECE_W]),
          .SLOPE_TABLE(TABLE[64*ZONES+(VALUE_W<<PIECE_W)+:SLOPE_W<<PIECE_W]),
          .BEND_TABLE (TABLE[64*ZONES+(VALUE_W+SLOPE_W<<PIECE_W)+:BEND_W<<PIECE_W])
      ) unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end
  endgenerate

endmodule

`default_nettype wire
