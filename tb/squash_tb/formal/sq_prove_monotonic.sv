// No step up of an activation unit's input takes its output down.
`default_nettype none

module sq_prove_monotonic #(
    parameter [8*24-1:0] FUNCTION = "cri_sigmoid",  // as for sq_activation
    parameter integer    IN_W     = 24,
    parameter integer    IN_FRAC  = 20,
    parameter integer    OUT_FRAC = 12,
    parameter integer    Q        = 4
) (
    input wire                   clk,
    input wire signed [IN_W-1:0] x
);
  `include "sq_activation.vh"
  localparam integer OUT_W = sq_activation_width(FUNCTION, OUT_FRAC);

  wire signed [IN_W-1:0] next_x = x + 1;
  wire [OUT_W-1:0] y, next_y;
  wire [OUT_W-1:0] sign_bit = (OUT_W - OUT_FRAC) << (OUT_W - 1);  // zero if the output is unsigned

  sq_activation #(FUNCTION, IN_W, IN_FRAC, OUT_FRAC, Q, 0) here (clk, 1'b1, x, y);
  sq_activation #(FUNCTION, IN_W, IN_FRAC, OUT_FRAC, Q, 0) above (clk, 1'b1, next_x, next_y);

  always @*
    if (next_x > x) begin
      never_falls : assert ((next_y ^ sign_bit) >= (y ^ sign_bit));
      rises : cover ((next_y ^ sign_bit) > (y ^ sign_bit));
    end
endmodule

`default_nettype wire
