// part / whole for unsigned numbers with 0 <= part <= whole, rounded to FRAC bits with ties up. 1 saturates.
//
// Restoring division, a bit a clock. Latency: FRAC + 2. Rate: one quotient a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_fraction #(
    parameter integer WIDTH = 8,  // bits of both numbers
    parameter integer FRAC  = 4   // bits of the quotient
) (
    input  wire             clk,
    input  wire             ce,
    input  wire [WIDTH-1:0] part,
    input  wire [WIDTH-1:0] whole,
    output reg  [ FRAC-1:0] fraction
);

  genvar i;
  generate
    for (i = 0; i <= FRAC; i = i + 1) begin : g_row
      wire [WIDTH-1:0] last_rest, last_inverse;  // The divisor goes inverted, so that no row has to invert it.
      wire [WIDTH+1:0] trial = {1'b0, last_rest, 1'b0} + {2'b01, last_inverse} + 1'b1;
      wire fits = trial[WIDTH+1];
      wire [i:0] next_quotient;
      reg [WIDTH-1:0] rest, inverse;
      reg [i:0] quotient;
      wire unused = &{1'b0, trial[WIDTH], rest, inverse};

      if (i == 0) begin : g_first
        assign {last_rest, last_inverse, next_quotient} = {part, ~whole, fits};
      end else begin : g_next
        assign {last_rest, last_inverse, next_quotient} = {g_row[i-1].rest, g_row[i-1].inverse, g_row[i-1].quotient, fits};
      end

      always @(posedge clk)
        if (ce) {rest, inverse, quotient} <= {fits ? trial[WIDTH-1:0] : last_rest << 1, last_inverse, next_quotient};
    end
  endgenerate

  wire [FRAC:0] halves = g_row[FRAC].quotient;

  always @(posedge clk) if (ce) fraction <= halves[FRAC:1] + {{(FRAC - 1) {1'b0}}, halves[0] && !(&halves)};

endmodule

`default_nettype wire
