// Whether a counter's value is one of FIRST, FIRST + STRIDE, ... up to LAST. Combinational.
//
// It is a constant table, which synthesis reduces further than it does comparators.
`default_nettype none

module sq_span #(
    parameter integer W      = 4,  // bits of `index`
    parameter integer FIRST  = 1,  // may be negative
    parameter integer LAST   = 9,  // may be out of range
    parameter integer STRIDE = 2
) (
    input  wire [W-1:0] index,
    output wire         hit
);
  function [(1<<W)-1:0] members(input integer first);
    integer i;
    begin
      members = 0;
      for (i = first; i <= LAST && i < 1 << W; i = i + STRIDE) if (i >= 0) members[i] = 1'b1;
    end
  endfunction

  localparam [(1<<W)-1:0] MEMBERS = members(FIRST);
  assign hit = MEMBERS[index];
endmodule

`default_nettype wire
