// sq_add4 gives the plain sum of its operands on every input.
// One copy has each of several choices of shifts and inversions, and every fourth is a pair.
`default_nettype none

module sq_prove_add4 #(
    parameter integer A_W = 4,  // as for sq_add4
    parameter integer B_W = 4,
    parameter integer C_W = 4,
    parameter integer D_W = 4,
    parameter integer Y_W = 7
) (
    input wire           clk,
    input wire [A_W-1:0] a,
    input wire [B_W-1:0] b,
    input wire [C_W-1:0] c,
    input wire [D_W-1:0] d
);
  localparam integer COPIES = 36;
  wire [COPIES-1:0] agrees, carries;

  genvar n;
  for (n = 0; n < COPIES; n = n + 1) begin : g_copy
    localparam integer A_SHIFT = n % 5 / 3 * 2, B_SHIFT = n / 18, C_SHIFT = B_SHIFT + n % 3;
    localparam integer D_SHIFT = C_SHIFT + n / 3 % 3, PAIR = n % 4 == 3;
    localparam [2:0] INVERT = n % 7 + n / 9;
    wire [B_W-1:0] b_in = b ^ {B_W{INVERT[0]}};
    wire [C_W-1:0] c_in = PAIR ? 0 : c ^ {C_W{INVERT[1]}};
    wire [D_W-1:0] d_in = PAIR ? 0 : d ^ {D_W{INVERT[2]}};
    wire [Y_W-1:0] y, plain = (a << A_SHIFT) + (b_in << B_SHIFT) + (c_in << C_SHIFT) + (d_in << D_SHIFT);
    sq_add4 #(
        A_W, A_SHIFT, B_W, B_SHIFT, INVERT[0], C_W, C_SHIFT, INVERT[1], D_W, D_SHIFT, INVERT[2], Y_W, PAIR
    ) add (a, b, c, d, y);
    assign agrees[n]  = y == plain;
    assign carries[n] = y[Y_W-1];
  end

  always @* begin
    sums_agree : assert (&agrees);
    top_bit_is_reached : cover (|carries);
  end
endmodule

`default_nettype wire
