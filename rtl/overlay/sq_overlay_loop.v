// One of the overlay's nested loops: `at` goes from `first` by `stride`, for `limit` + 1 steps, and starts again.
//
// Latency: one clock. Rate: one step a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_loop #(
    parameter integer COUNT_W = 4,  // bits of the limit
    parameter integer WIDTH   = 6   // bits of `at`, which wraps
) (
    input  wire               clk,
    input  wire               restart,
    input  wire               step,
    input  wire [COUNT_W-1:0] limit,
    input  wire [  WIDTH-1:0] first,
    input  wire [  WIDTH-1:0] stride,
    output reg  [  WIDTH-1:0] at,
    output reg                last
);
  reg [COUNT_W-1:0] left;
  wire again = restart || last;

  always @(posedge clk)
    if (restart || step) begin
      at   <= again ? first : at + stride;
      left <= again ? limit : left - 1'b1;
      last <= again ? limit == 0 : left == 1;
    end
endmodule

`default_nettype wire
