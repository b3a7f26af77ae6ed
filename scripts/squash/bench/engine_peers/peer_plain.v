// The tanh paper's mapping: a product for every weight and one sum for each output, all left to synthesis.
// WEIGHTS and y are two's complement. Combinational.
`default_nettype none

module peer_plain #(
    parameter integer INPUTS   = 2,  // words in x
    parameter integer IN_W     = 4,  // bits a word
    parameter integer SIGNED   = 0,  // 1 if the words are two's complement with their sign bits inverted
    parameter integer OUTPUTS  = 1,  // sums in y
    parameter integer SUM_W    = 8,  // bits a sum
    parameter integer WEIGHT_W = 4,  // bits a weight
    parameter [OUTPUTS*INPUTS*WEIGHT_W-1:0] WEIGHTS = 8'h3e  // by output, then input
) (
    input  wire [  INPUTS*IN_W-1:0] x,
    output reg  [OUTPUTS*SUM_W-1:0] y
);
  integer o, i;
  reg signed [IN_W:0] code;
  reg signed [SUM_W-1:0] sum;
  always @*
    for (o = 0; o < OUTPUTS; o = o + 1) begin
      sum = 0;
      for (i = 0; i < INPUTS; i = i + 1) begin
        code = x[i*IN_W+:IN_W];
        if (SIGNED != 0) code[IN_W-:2] = {2{!code[IN_W-1]}};
        sum = sum + code * $signed(WEIGHTS[(o*INPUTS+i)*WEIGHT_W+:WEIGHT_W]);
      end
      y[o*SUM_W+:SUM_W] = sum;
    end
endmodule

`default_nettype wire
