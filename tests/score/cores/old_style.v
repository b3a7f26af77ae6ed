// Verilog-95 ports, no clock, delays, SystemVerilog's keywords as names, and its own testbench.
`timescale 1ns / 10ps
module old_style (logic, final);
  input [0:7] logic;
  output [6:0] final;
  reg [6:0] final;
  wire [6:0] bit;
  ramp r (logic, bit);
  always @(bit) final = #12 bit;
endmodule

module old_style_tb;
  reg [7:0] a;
  wire [6:0] b;
  old_style dut (a, b);
  initial begin
    $dumpfile("tb.vcd");
    for (a = 0; a < 9; a = a + 1) @(b) $display(b);
    $finish;
  end
endmodule
