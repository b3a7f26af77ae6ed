// LANES dot products of one unsigned vector with vectors of signed weights, in LUTs, two weight bits a row.
//
// A weight's top two bits mean -2, -1, 0 or 1. Each lower two mean 0 to 3, which is 1 more than -1, 0, 1 or 2.
// So a row is nothing, or x or ~x, or twice one of them: each of its bits depends on four others, and fits a
// 4-input LUT, or shares a 6-input one with its adder. The "1 more" is the same for all lanes, and is summed once.
//
// ~x stands for -x, and each row's adder adds 1. A sum is therefore off by an amount that depends on the weights
// alone, which the caller takes off: see squash_model.engine.products.
//
// Latency: DIGITS + clog2(PAIRS) + 1 clocks. Rate: one vector a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_lut_products #(
    parameter integer INPUTS   = 3,  // elements of a vector
    parameter integer LANES    = 2,  // dot products
    parameter integer X_W      = 4,  // bits an element
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter integer SUM_W    = 11  // bits a sum, which wraps
) (
    input  wire                             clk,
    input  wire [           INPUTS*X_W-1:0] x,
    input  wire [LANES*INPUTS*WEIGHT_W-1:0] weights,  // by lane, then element
    output wire [          LANES*SUM_W-1:0] sums
);
  localparam integer DIGITS = (WEIGHT_W + 1) / 2, PAIRS = (INPUTS + 1) / 2, PAIR_W = X_W + 2 * DIGITS + 1;

  // Every digit but the top one lacks the sum of x. Horner's rule weighs it, in step with the rows.
  wire [SUM_W-1:0] x_sum, lacking;
  sq_adder_tree #(.TERMS(INPUTS), .TERM_W(X_W), .SUM_W(SUM_W)) x_tree (.clk(clk), .terms(x), .sum(x_sum));

  genvar d, lane, p;
  generate
    for (d = 0; d < DIGITS; d = d + 1) begin : g_digit
      wire [SUM_W-1:0] once, weighed;
      if (d == 0) begin : g_first
        assign {once, weighed} = {x_sum, {SUM_W{1'b0}}};
      end else begin : g_later
        reg [SUM_W-1:0] once_q, weighed_q;
        always @(posedge clk) begin
          once_q <= g_digit[d-1].once;
          weighed_q <= (g_digit[d-1].weighed << 2) + g_digit[d-1].once;
        end
        assign {once, weighed} = {once_q, weighed_q};
      end
    end
    wire unused = &g_digit[DIGITS-1].once;
    sq_delay #(.WIDTH(SUM_W), .CLOCKS(INPUTS == 1 ? 1 : 0)) align (
        .clk(clk), .ce(1'b1), .d(g_digit[DIGITS-1].weighed), .q(lacking)
    );

    // x as it was 0, 1, 2... clocks ago.
    for (d = 0; d < DIGITS; d = d + 1) begin : g_past
      wire [2*PAIRS*X_W-1:0] then;
      if (d == 0) begin : g_now
        assign then = {{(INPUTS % 2 * X_W) {1'b0}}, x};
      end else begin : g_earlier
        reg [2*PAIRS*X_W-1:0] held;
        always @(posedge clk) held <= g_past[d-1].then;
        assign then = held;
      end
    end

    for (p = 0; p < PAIRS; p = p + 1) begin : g_element
      wire [DIGITS*2*X_W-1:0] history;
      for (d = 0; d < DIGITS; d = d + 1) begin : g_clock
        assign history[d*2*X_W+:2*X_W] = g_past[d].then[p*2*X_W+:2*X_W];
      end
    end

    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      wire [2*PAIRS*WEIGHT_W-1:0] own = {{(INPUTS % 2 * WEIGHT_W) {1'b0}}, weights[lane*INPUTS*WEIGHT_W+:INPUTS*WEIGHT_W]};
      wire [PAIRS*PAIR_W-1:0] pairs;
      wire [SUM_W-1:0] rows;
      reg [SUM_W-1:0] sum;
      for (p = 0; p < PAIRS; p = p + 1) begin : g_pair
        sq_lut_pair #(.X_W(X_W), .WEIGHT_W(WEIGHT_W), .BOTH(2 * p + 1 < INPUTS ? 1 : 0)) pair (
            .clk(clk), .history(g_element[p].history), .weights(own[p*2*WEIGHT_W+:2*WEIGHT_W]),
            .sum(pairs[p*PAIR_W+:PAIR_W])
        );
      end
      sq_adder_tree #(.TERMS(PAIRS), .TERM_W(PAIR_W), .SUM_W(SUM_W)) tree (.clk(clk), .terms(pairs), .sum(rows));
      always @(posedge clk) sum <= rows + lacking;
      assign sums[lane*SUM_W+:SUM_W] = sum;
    end
  endgenerate
endmodule

`default_nettype wire
