`include "inc/sizes.vh"
module rom_core #(parameter FOLDER = "data/") (input clk, input [`BITS-1:0] x, output reg [6:0] y);
  reg [6:0] lower[31:0], upper[0:31];
  initial begin
    $readmemh({FOLDER, "lower.hex"}, lower, 0, 31);
    $readmemh("C:/Users/someone/project/upper.hex", upper);
  end
  always @(posedge clk) y <= $signed(x) < -32 ? 0 : $signed(x) > 31 ? 64 : x[7] ? lower[x[4:0]] : upper[x[4:0]];
endmodule
