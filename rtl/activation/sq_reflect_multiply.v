// A truncated multiplier whose rows take one LUT a bit on both LUT4 and LUT6 carry chains.
//
// Each bit of the other factor r counts as +1 or -1, so the product is +-m +- m/2 +- m/4 ..., each term
// floored. From the smallest term up, a row adds the magnitude so far to its own term, or subtracts it
// where two neighbouring bits of r differ. `flips` holds those differences (r's Gray code), and on top
// the sign of the whole product. A term is never less than all the smaller ones together, so the
// product is monotonic in r.
//
// The last two negations are by ones' complement, which frees their low bits. m is 1 to 2^(WIDTH-1).
// product: two's complement.
// Latency: PIPELINE * (TERMS / 2). Rate: one product a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_reflect_multiply #(
    parameter integer WIDTH    = 9,  // bits of m and of the product's magnitude, at least TERMS
    parameter integer TERMS    = 7,  // bits of r, at least 2
    parameter integer PIPELINE = 0   // 1 puts a register after every second row
) (
    input  wire             clk,
    input  wire             ce,
    input  wire [WIDTH-1:0] m,
    input  wire [TERMS-1:0] flips,
    output wire [  WIDTH:0] product
);

  genvar i;
  generate
    for (i = 0; i < TERMS; i = i + 1) begin : g_row
      localparam W = WIDTH - (TERMS - 1 - i);
      localparam REGISTERED = i > 0 && (TERMS - 1 - i) % 2 == 0;

      wire [WIDTH-1:0] m_in, m_out;
      wire [TERMS-1:0] flips_in, flips_out;
      wire [W-1:0] magnitude, reflected;

      if (i == 0) begin : g_first
        assign {m_in, flips_in} = {m, flips};
        assign magnitude = m_in[WIDTH-1-:W];
      end else begin : g_next
        assign {m_in, flips_in} = {g_row[i-1].m_out, g_row[i-1].flips_out};
        // The carry is the 1 that completes a negation. In a small unit, the short rows merge with the table.
        sq_adder #(
            .A_W  (W),
            .B_W  (W),
            .SUM_W(W),
            .CHAIN(PIPELINE != 0 || WIDTH > 9 || W > 5 ? 1 : 0)
        ) add (
            .a    (m_in[WIDTH-1-:W]),
            .b    ({flips_in[i-1], g_row[i-1].reflected}),
            .carry(flips_in[i-1] && i < TERMS - 1),
            .sum  (magnitude)
        );
      end

      sq_delay #(
          .WIDTH (WIDTH + TERMS + W),
          .CLOCKS(REGISTERED ? PIPELINE : 0)
      ) stage (
          .clk(clk),
          .ce (ce),
          .d  ({m_in, flips_in, magnitude ^ {W{flips_in[i]}}}),
          .q  ({m_out, flips_out, reflected})
      );
    end
  endgenerate

  wire unused = &{1'b0, g_row[TERMS-1].m_out, g_row[TERMS-1].flips_out};

  assign product = {g_row[TERMS-1].flips_out[TERMS-1], g_row[TERMS-1].reflected};

endmodule

`default_nettype wire
