// a + b + carry in two's complement, wrapping at SUM_W bits. Combinational.
//
// Synthesis cannot see through a carry chain, so a short sum is smaller as gates, which merge with the logic
// round them. The chain is written as a subtraction, which keeps `a` on its own input, so that an inversion of
// `b` needs no LUT on xc7. Its extra low bit brings the carry in, and keeps Yosys from merging a row of adders.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_adder #(
    parameter integer A_W   = 4,  // bits of a, at most SUM_W
    parameter integer B_W   = 4,  // bits of b, at most SUM_W
    parameter integer SUM_W = 5,  // bits of the sum
    parameter integer CHAIN = 1   // 1 for a carry chain, 0 for gates
) (
    input  wire [  A_W-1:0] a,
    input  wire [  B_W-1:0] b,
    input  wire             carry,
    output wire [SUM_W-1:0] sum
);

  wire [SUM_W-1:0] left = {{(SUM_W - A_W) {a[A_W-1]}}, a}, right = {{(SUM_W - B_W) {b[B_W-1]}}, b};

  genvar i;
  generate
    if (CHAIN != 0) begin : g_chain
      wire unused;
      assign {sum, unused} = {left, 1'b0} - ~{right, carry};
    end else begin : g_gates
      for (i = 0; i < SUM_W; i = i + 1) begin : g_bit
        wire carried;
        if (i == 0) begin : g_lowest
          assign carried = carry;
        end else begin : g_higher
          assign carried = left[i-1] && right[i-1] || g_bit[i-1].carried && left[i-1] != right[i-1];
        end
        assign sum[i] = left[i] ^ right[i] ^ carried;
      end
    end
  endgenerate

endmodule

`default_nettype wire
