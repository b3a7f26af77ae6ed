// The product of a signed `a` and an unsigned `b` on one adder, a bit of `b` a clock.
//
// After `start`, both operands stand still while `place` counts from 0 to B_W. Then the product stands too.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_multiply_serial #(
    parameter integer A_W = 9,  // bits of `a`
    parameter integer B_W = 7   // bits of `b`, at least 2
) (
    input  wire                     clk,
    input  wire                     start,
    input  wire [$clog2(B_W+1)-1:0] place,
    input  wire                     done,  // whether `place` is B_W
    input  wire [          A_W-1:0] a,
    input  wire [          B_W-1:0] b,
    output reg  [      A_W+B_W-1:0] product
);
  wire [B_W:0] bits = {1'b0, b};
  wire [A_W:0] high = {product[A_W+B_W-1], product[B_W+:A_W]};
  wire [A_W:0] added = high + {a[A_W-1], a};

  always @(posedge clk) begin
    if (!done) product <= {bits[place] ? added : high, product[B_W-1:1]};
    if (start) product[B_W+:A_W] <= 0;
  end
endmodule

`default_nettype wire
