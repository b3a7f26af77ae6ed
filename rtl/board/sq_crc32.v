// The CRC-32 of Ethernet and zlib, a bit a clock. The checksum is ~remainder, lowest byte first.
//
// A byte takes nine clocks, counting that of `valid`. Adding the remainder's own low byte shifts it down by a byte.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_crc32 (
    input  wire        clk,
    input  wire        rst,
    input  wire [ 7:0] data,
    input  wire        valid,
    output reg  [31:0] remainder
);
  localparam [31:0] POLYNOMIAL = 32'hEDB88320;  // with x^0 as its top bit
  reg [3:0] steps;  // 8 to 15 while it divides
  wire dividing = steps[3];

  always @(posedge clk)
    if (rst) {steps, remainder} <= {4'd0, 32'hFFFFFFFF};
    else if (dividing) {steps, remainder} <= {steps + 4'd1, (remainder >> 1) ^ (POLYNOMIAL & {32{remainder[0]}})};
    else if (valid) {steps[3], remainder[7:0]} <= {1'b1, remainder[7:0] ^ data};
endmodule

`default_nettype wire
