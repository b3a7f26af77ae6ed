// The rows of two products, a and b, added up from the lowest digit. sq_lut_products says what a row is.
//
// Clock d adds b's row d, drops two finished bits, and adds a's row d + 1. With that shift between them,
// synthesis keeps the two adders apart, each on a carry chain.
//
// Latency: DIGITS clocks. Rate: one pair a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_lut_pair #(
    parameter integer X_W      = 4,  // bits an element, unsigned
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter integer BOTH     = 1,  // 0: there is no b
    parameter integer DIGITS   = (WEIGHT_W + 1) / 2  // leave as it is
) (
    input  wire                    clk,
    input  wire [DIGITS*2*X_W-1:0] history,  // the elements {b, a} of now, lowest, then of each clock before
    input  wire [  2*WEIGHT_W-1:0] weights,  // {b, a}
    output wire [  X_W+2*DIGITS:0] sum
);
  function [X_W:0] row(input [X_W-1:0] code, input [1:0] digit, input top);
    if (top) row = digit[1] ? (digit[0] ? {1'b0, ~code} : {~code, 1'b0}) : {1'b0, code & {X_W{digit[0]}}};
    else row = digit[1] ? (digit[0] ? {code, 1'b0} : {1'b0, code}) : {1'b0, ~code & {X_W{!digit[0]}}};
  endfunction

  localparam integer W = 2 * DIGITS;

  genvar d;
  generate
    for (d = 0; d < DIGITS; d = d + 1) begin : g_clock
      wire [X_W-1:0] a = history[2*d*X_W+:X_W], b = history[(2*d+1)*X_W+:X_W];
      wire [W-1:0] a_digits, b_digits;
      wire [X_W+1+2*d:0] so_far;  // with a's rows up to d, and b's below d
      wire unused = &{a, b, a_digits, b_digits};

      if (d == 0) begin : g_first
        assign a_digits = {{(W - WEIGHT_W) {weights[WEIGHT_W-1]}}, weights[0+:WEIGHT_W]};
        assign b_digits = {{(W - WEIGHT_W) {weights[2*WEIGHT_W-1]}}, weights[WEIGHT_W+:WEIGHT_W]};
        assign so_far = {1'b0, row(a, a_digits[1:0], DIGITS == 1)};
      end else begin : g_later
        wire [X_W+2*d:0] below = g_clock[d-1].with_b;
        wire [X_W:0] a_row = row(g_clock[d-1].a, g_clock[d-1].a_digits[2*d+:2], d == DIGITS - 1);
        reg [W-1:0] a_held, b_held;
        (* keep *) reg [X_W+1+2*d:0] total;  // Its low bits are kept out of shift registers, which take LUTs.
        // total + row + 1, as a subtraction, so that the row is made in the carry chain's own LUTs.
        always @(posedge clk) begin
          {a_held, b_held} <= {g_clock[d-1].a_digits, g_clock[d-1].b_digits};
          total <= {{1'b0, below[2*d+:X_W+1]} - ~{1'b0, a_row}, below[2*d-1:0]};
        end
        assign {a_digits, b_digits, so_far} = {a_held, b_held, total};
      end

      wire [X_W+2+2*d:0] with_b;
      if (BOTH == 0) begin : g_alone
        assign with_b = {1'b0, so_far};
      end else if (d == 0) begin : g_lowest
        assign with_b = {1'b0, so_far - ~{1'b0, row(b, b_digits[1:0], DIGITS == 1)}};
      end else begin : g_higher
        wire [X_W:0] b_row = row(b, b_digits[2*d+:2], d == DIGITS - 1);
        assign with_b = {{1'b0, so_far[2*d+:X_W+2]} - ~{2'b00, b_row}, so_far[2*d-1:0]};
      end
    end
  endgenerate

  reg [X_W+W:0] sum_q;
  always @(posedge clk) sum_q <= g_clock[DIGITS-1].with_b;
  assign sum = sum_q;
endmodule

`default_nettype wire
