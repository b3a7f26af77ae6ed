// What most cores here are built round: y = clip(x / 4 + 1 / 2, 0, 1), from Q3.4 to UQ1.6, with no error.
module ramp (input signed [7:0] a, output [6:0] f);
  assign f = a < -32 ? 0 : a > 32 ? 64 : a + 32;
endmodule
