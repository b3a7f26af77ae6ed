// The CRC-32 of zlib, begun from SIGNATURE, at the rate of a program's bytes: sq_crc32 takes nine clocks for each.
// It is `good` when the last four bytes are the checksum of all those before them.
//
// Latency: one clock. Rate: one byte a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_crc #(
    parameter [31:0] SIGNATURE = 0
) (
    input  wire       clk,
    input  wire       rst,
    input  wire [7:0] data,
    input  wire       valid,
    output wire       good
);
  localparam [31:0] POLYNOMIAL = 32'hEDB88320, RESIDUE = 32'hDEBB20E3;

  function [31:0] divided(input [31:0] x);
    divided = (x >> 1) ^ (POLYNOMIAL & {32{x[0]}});
  endfunction

  reg  [31:0] remainder;
  wire [31:0] half = divided(divided(divided(divided(remainder ^ {24'd0, data}))));
  wire [31:0] next = divided(divided(divided(divided(half))));

  always @(posedge clk)
    if (rst) remainder <= ~SIGNATURE;
    else if (valid) remainder <= next;

  assign good = remainder == RESIDUE;
endmodule

`default_nettype wire
