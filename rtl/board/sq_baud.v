// Ticks once a bit, where a bit need not be a whole number of clocks. The rate is right to 0.4%.
//
// After `rst`, the first tick comes half a bit later: the middle of a start bit.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_baud #(
    parameter integer BIT_TIME = 1024  // 64ths of a clock; 4 to 65,536 clocks
) (
    input  wire clk,
    input  wire rst,
    output reg  tick
);
  generate
    if (BIT_TIME < 4 * 64 || BIT_TIME > 65536 * 64) begin : g_bad_time
      sq_error_BIT_TIME_must_be_4_to_65536_clocks error ();
    end
  endgenerate

  localparam integer W = $clog2(BIT_TIME) + 1;  // so that STEP is at least 128
  localparam integer STEP = ((64 << W) + BIT_TIME / 2) / BIT_TIME;
  localparam integer START = (1 << (W - 1)) + STEP;  // One step makes up for the register on `tick`.
  reg [W-1:0] phase;

  always @(posedge clk) {tick, phase} <= rst ? START[W:0] : {1'b0, phase} + STEP[W:0];
endmodule

`default_nettype wire
