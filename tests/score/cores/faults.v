// Cores that must not pass. Each is scored with --top.

module dent (input clk, input [7:0] x, output reg [6:0] y);
  wire [6:0] f;
  ramp r (x, f);
  always @(posedge clk) y <= x == 8 ? f - 3 : f;
endmodule

module holes (input [7:0] x, output [6:0] y);
  wire [6:0] f;
  ramp r (x, f);
  assign y = x > 100 && x < 106 ? 7'bx : f;
endmodule

module undriven (input [7:0] x, output [6:0] y);
endmodule

module stuck (input clk, input off, input [7:0] x, output reg [6:0] y);
  always @(posedge clk) y <= off ? 7'd0 : x[6:0];
endmodule

module silent (input clk, input start, input [7:0] x, output [6:0] y, output done);
  assign {done, y} = {1'b0, x[6:0]};
endmodule

module endless (input [7:0] x, output reg [6:0] y);
  always @(x) begin
    y = x[6:0];
    while (x == 77 && y != 0) y = y + 2;
  end
endmodule

module incomplete (input [7:0] x, output [6:0] y);
  absent a (x, y);
endmodule

module forgetful (input [7:0] x, output [6:0] y);
  reg [6:0] rom[0:255];
  initial $readmemh("gone.hex", rom);
  assign y = rom[x];
endmodule
