// Whether a counter's value is one of FIRST, FIRST + STRIDE, ... up to LAST. Combinational.
//
// It is a constant table, which synthesis reduces further than it does comparators.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_span #(
    parameter integer W      = 4,  // bits of `index`
    parameter integer FIRST  = 1,  // may be negative
    parameter integer LAST   = 9,  // may be out of range
    parameter integer STRIDE = 2
) (
    input  wire [W-1:0] index,
    output wire         hit
);
  localparam integer LOWEST = FIRST < 0 ? (FIRST % STRIDE + STRIDE) % STRIDE : FIRST;
  localparam integer VALUES = 1 << W;

  function [VALUES-1:0] members(input integer lowest);
    integer distance;
    begin
      members = 1;
      members = members << lowest;
      for (distance = STRIDE; distance < VALUES; distance = 2 * distance) members = members | members << distance;
      members = LAST < 0 ? 0 : members ^ (members >> LAST + 1 << LAST + 1);
    end
  endfunction

  localparam [VALUES-1:0] MEMBERS = members(LOWEST);
  assign hit = MEMBERS[index];
endmodule

`default_nettype wire
