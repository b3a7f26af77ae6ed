// The last step of a CRI unit: mirrors the passes' sum where sq_cri_start asked for it, and cuts it to
// the output's fraction bits. Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_finish #(
    parameter integer DERIVATIVE = 0,   // 0 for the sigmoid, 1 for its derivative
    parameter integer FRAC       = 13,  // fraction bits of the sum, more than OUT_FRAC
    parameter integer OUT_FRAC   = 12   // output bits, all of them fraction
) (
    input  wire [    FRAC-2:0] sum,
    input  wire                mirror,
    output wire [OUT_FRAC-1:0] y
);

  // Inverting gives 1 - sum less one step, so the sigmoid saturates at its largest code for free.
  wire [FRAC-1:0] mirrored = {1'b0, sum} ^ {FRAC{mirror}};
  wire [FRAC-1:0] result;
  wire unused = &{1'b0, result};

  generate
    if (DERIVATIVE == 0) begin : g_sigmoid
      assign result = mirrored;
    end else begin : g_derivative
      localparam [FRAC-1:0] HALF_STEP = 1 << (FRAC - OUT_FRAC - 1);
      localparam [FRAC-1:0] QUARTER = 1 << (FRAC - 2);
      assign result = mirrored + (mirror ? QUARTER + HALF_STEP : HALF_STEP);
    end
  endgenerate

  assign y = result[FRAC-1-:OUT_FRAC];

endmodule

`default_nettype wire
