// Counters side by side, each of which counts the ones among twelve bits.
//
// Counter n takes bits 4n to 4n + 3 of each of p, q and r, and gives its count in the same bits of y. It costs
// six 6-input LUTs: three count its six even bits, and three more, in front of a carry chain, count five odd
// bits and add the first count. The last odd bit, r's highest, enters as the carry.
//
// Combinational. The counters share whole-word operations, which is what makes them quick to simulate.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_popcount #(
    parameter integer LANES = 2  // counters
) (
    input  wire [4*LANES-1:0] p,
    input  wire [4*LANES-1:0] q,
    input  wire [4*LANES-1:0] r,
    output wire [4*LANES-1:0] y
);
  localparam [4*LANES-1:0] BIT0 = {LANES{4'b0001}}, BIT1 = BIT0 << 1, BIT3 = BIT0 << 3;

  // Four full adders a counter.
  wire [4*LANES-1:0] third = r & ~BIT3;
  wire [4*LANES-1:0] sum = p ^ q ^ third;
  wire [4*LANES-1:0] carry = (p & q) | (third & (p ^ q));

  // Two 2-bit additions a counter: bit 0 gets the count of its even bits, and bit 1 that of its odd bits.
  wire [4*LANES-1:0] ripple = sum & (sum >> 2);
  wire [4*LANES-1:0] ones = sum ^ (sum >> 2);
  wire [4*LANES-1:0] twos = carry ^ (carry >> 2) ^ ripple;
  wire [4*LANES-1:0] fours = (carry & (carry >> 2)) | (ripple & (carry ^ (carry >> 2)));

  // Each count, above a copy of the last bit. Where the two copies meet they make the counter's carry in, and
  // the sum there is the carry out of the counter below.
  wire [4*LANES-1:0] last = (r & BIT3) >> 3;
  wire [4*LANES-1:0] even = (fours & BIT0) << 3 | (twos & BIT0) << 2 | (ones & BIT0) << 1 | last;
  wire [4*LANES-1:0] odd = (fours & BIT1) << 2 | (twos & BIT1) << 1 | (ones & BIT1) | last;

  // even + odd + 1, as a subtraction, whose operands synthesis cannot swap: the chain must take `even`
  // directly, or `odd` would need LUTs of its own.
  /* verilator lint_off UNUSEDSIGNAL */  // nothing lies below the first counter
  wire [4*LANES:0] total = {1'b0, even} - {1'b1, ~odd};
  /* verilator lint_on UNUSEDSIGNAL */
  assign y = total[4*LANES:1];
endmodule

`default_nettype wire
