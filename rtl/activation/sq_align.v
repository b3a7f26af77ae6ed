// Picks from a two's-complement number the bits that a unit works on: those from 2^-FRAC up to, but not
// including, 2^(WIDTH-FRAC). Missing low bits read as 0, and missing high bits as the sign.
//
// `beyond` is set when x is outside [-2^(WIDTH-FRAC), 2^(WIDTH-FRAC)). Otherwise {negative, bits} is
// floor(x * 2^FRAC). Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_align #(
    parameter integer IN_W    = 16,  // input bits
    parameter integer IN_FRAC = 12,  // input fraction bits
    parameter integer WIDTH   = 12,  // bits picked, without the sign
    parameter integer FRAC    = 10   // fraction bits among them
) (
    input  wire [ IN_W-1:0] x,
    output wire             negative,
    output wire [WIDTH-1:0] bits,
    output wire             beyond
);

  localparam LOW = IN_FRAC - FRAC;  // where bits[0] lies in x
  localparam HIGH = LOW + WIDTH < 0 ? 0 : LOW + WIDTH;  // the first bit of x above `bits`
  localparam ZEROS = LOW < 0 ? -LOW : 1;
  localparam SIGNS = HIGH > IN_W ? HIGH - IN_W : 1;

  wire [SIGNS+IN_W+ZEROS-1:0] padded = {{SIGNS{x[IN_W-1]}}, x, {ZEROS{1'b0}}};
  wire unused = &{1'b0, padded};

  assign negative = x[IN_W-1];
  assign bits = padded[ZEROS+LOW+:WIDTH];

  generate
    if (HIGH < IN_W - 1) begin : g_wide
      assign beyond = x[IN_W-2:HIGH] != {(IN_W - 1 - HIGH) {negative}};
    end else begin : g_narrow
      assign beyond = 1'b0;
    end
  endgenerate

endmodule

`default_nettype wire
