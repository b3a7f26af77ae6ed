// Counts the ones among twelve bits.
//
// Twelve bits take six 6-input LUTs: three count the six even bits, and three more, in front of a carry
// chain, count five odd bits and add the first count. Bit 11 enters as the carry.
//
// y is unsigned. Combinational.
`default_nettype none

module sq_count #(
    parameter integer ODD_BITS = 1  // 0 if only the even bits are to be counted, which needs no carry chain
) (
    input  wire [11:0] x,
    output wire [ 3:0] y
);
  // Four full adders side by side, on all but bit 11.
  wire [3:0] p = x[3:0], q = x[7:4], r = {1'b0, x[10:8]};
  wire [3:0] sum = p ^ q ^ r;
  wire [3:0] carry = (p & q) | (r & (p ^ q));

  // Two 2-bit additions side by side: lane 0 counts the six even bits and lane 1 the five odd ones.
  wire [1:0] ripple = sum[1:0] & sum[3:2];
  wire [1:0] ones = sum[1:0] ^ sum[3:2];
  wire [1:0] twos = carry[1:0] ^ carry[3:2] ^ ripple;
  wire [1:0] fours = (carry[1:0] & carry[3:2]) | (ripple & (carry[1:0] ^ carry[3:2]));
  wire [2:0] six = {fours[0], twos[0], ones[0]};
  wire [2:0] five = {fours[1], twos[1], ones[1]};

  // six + five + bit 11. As a subtraction, whose operands synthesis cannot swap: the chain must take `six`
  // directly, or `five` would need LUTs of its own.
  /* verilator lint_off UNUSEDSIGNAL */  // bit 0 only makes the carry
  wire [4:0] total = {1'b0, six, x[11]} - {1'b1, ~five, !x[11]};
  /* verilator lint_on UNUSEDSIGNAL */

  assign y = ODD_BITS != 0 ? total[4:1] : {1'b0, six};
endmodule

`default_nettype wire
