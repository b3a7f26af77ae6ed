// a + carry, wrapping. Synthesis cannot see through a carry chain, so where the logic around the sum has few
// inputs, plain gates let it all collapse into one LUT a bit. Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_increment #(
    parameter integer WIDTH = 4,  // bits of a and of the sum
    parameter integer CHAIN = 0   // 1 for a carry chain, 0 for gates
) (
    input  wire [WIDTH-1:0] a,
    input  wire             carry,
    output wire [WIDTH-1:0] sum
);

  genvar i;
  generate
    if (CHAIN != 0) begin : g_chain
      assign sum = a + {{(WIDTH - 1) {1'b0}}, carry};
    end else begin : g_gates
      for (i = 0; i < WIDTH; i = i + 1) begin : g_bit
        if (i == 0) begin : g_lowest
          assign sum[i] = a[i] ^ carry;
        end else begin : g_higher
          assign sum[i] = a[i] ^ (carry && &a[i-1:0]);
        end
      end
    end
  endgenerate

endmodule

`default_nettype wire
