// The iCE40 form of sq_overlay_products, on Yosys's model of the DSP block, equals the portable form on every input.
`default_nettype none

module sq_prove_products (
    input wire        clk,
    input wire [15:0] x,
    input wire [15:0] weights
);
  wire [31:0] portable, ice40;
  reg [1:0] filled = 2'b00;

  sq_overlay_products #("portable") first (clk, x, weights, portable);
  sq_overlay_products #("ice40") second (clk, x, weights, ice40);
  always @(posedge clk) filled <= {filled[0], 1'b1};

  always @*
    if (filled[1]) begin
      forms_agree : assert (portable == ice40);
      products_are_negative : cover (ice40[31] && ice40[15]);
    end
endmodule

`default_nettype wire
