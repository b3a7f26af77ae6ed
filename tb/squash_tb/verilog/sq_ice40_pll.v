// Stands in for the iCE40's PLLs in a netlist: the clock passes through, and the lock comes after 15 clocks.
`default_nettype none

module SB_PLL40_CORE #(
    parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0
) (
    input  wire REFERENCECLK, RESETB, BYPASS,
    output wire PLLOUTGLOBAL, LOCK
);
  reg [3:0] clocks = 0;
  assign PLLOUTGLOBAL = REFERENCECLK;
  assign LOCK = &clocks;
  always @(posedge REFERENCECLK) if (RESETB && !BYPASS && !LOCK) clocks <= clocks + 4'd1;
endmodule

module SB_PLL40_PAD #(
    parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0
) (
    input  wire PACKAGEPIN, RESETB, BYPASS,
    output wire PLLOUTGLOBAL, LOCK
);
  SB_PLL40_CORE pll (PACKAGEPIN, RESETB, BYPASS, PLLOUTGLOBAL, LOCK);
endmodule

`default_nettype wire
