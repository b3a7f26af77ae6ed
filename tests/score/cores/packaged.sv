// SystemVerilog with a package in a file of its own, a struct, a clock enable and an asynchronous reset.
module packaged
  import ramp_pkg::*;
#(
    parameter int STAGES = 3
) (
    input  logic clk_i, rst_ni, en_i,
    input  in_t  operand_i,
    output out_t result_o,
    output logic saturated_o
);
  logic [6:0] pipe[STAGES];
  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) for (int i = 0; i < STAGES; i++) pipe[i] <= '0;
    else if (en_i) begin
      pipe[0] <= #1 evaluate(operand_i);
      for (int i = 1; i < STAGES; i++) pipe[i] <= #1 pipe[i-1];
    end
  assign result_o = pipe[STAGES-1];
  assign saturated_o = result_o.whole;
endmodule
