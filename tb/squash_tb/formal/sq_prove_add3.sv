// The xc7 form of sq_add3, on Yosys's models of its primitives, equals the portable form on every input.
// One copy of the pair has each choice of negations and each order of shifts.
`default_nettype none

module sq_prove_add3 #(
    parameter integer A_W = 4,  // as for sq_add3
    parameter integer B_W = 4,
    parameter integer C_W = 4,
    parameter integer Y_W = 6
) (
    input wire           clk,
    input wire [A_W-1:0] a,
    input wire [B_W-1:0] b,
    input wire [C_W-1:0] c
);
  localparam integer PAIRS = 32;
  wire [PAIRS-1:0] agrees, carries;

  genvar n;
  for (n = 0; n < PAIRS; n = n + 1) begin : g_pair
    localparam integer A_SHIFT = n / 4 % 2 * 2, B_SHIFT = n / 8 % 2 * 3, C_SHIFT = n / 16;
    wire [Y_W-1:0] portable, xc7;
    sq_add3 #(A_W, A_SHIFT, B_W, B_SHIFT, n % 2, C_W, C_SHIFT, n / 2 % 2, Y_W, "portable") first (a, b, c, portable);
    sq_add3 #(A_W, A_SHIFT, B_W, B_SHIFT, n % 2, C_W, C_SHIFT, n / 2 % 2, Y_W, "xc7") second (a, b, c, xc7);
    assign agrees[n]  = portable == xc7;
    assign carries[n] = xc7[Y_W-1];
  end

  always @* begin
    forms_agree : assert (&agrees);
    top_bit_is_reached : cover (|carries);
  end
endmodule

`default_nettype wire
