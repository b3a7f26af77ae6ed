// LANES dot products of one signed vector with vectors of signed weights, on a multiplier for each two elements.
//
// It is Winograd's inner product: (x0 + w1)(x1 + w0) = x0 w0 + x1 w1 + x0 x1 + w0 w1. All the lanes share x0 x1,
// which is made once, in LUTs. A sum is still too large by each w0 w1, which the caller takes off.
//
// Latency: 4 + clog2(PAIRS) clocks. Rate: one vector a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_paired_products #(
    parameter integer PAIRS    = 2,  // of elements in a vector
    parameter integer LANES    = 2,  // dot products
    parameter integer X_W      = 4,  // bits an element, two's complement
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter integer SUM_W    = 11  // bits a sum, which wraps
) (
    input  wire                              clk,
    input  wire [           2*PAIRS*X_W-1:0] x,
    input  wire [LANES*2*PAIRS*WEIGHT_W-1:0] weights,  // by lane, then element
    output wire [           LANES*SUM_W-1:0] sums
);
  localparam integer W = (X_W > WEIGHT_W ? X_W : WEIGHT_W) + 1;

  // Element n pairs with element n + PAIRS.
  wire [SUM_W-1:0] shared;
  sq_multiply_add #(.TERMS(PAIRS), .A_W(X_W), .B_W(X_W), .SUM_W(SUM_W), .DSPS(0)) x_by_x (
      .clk(clk), .a(x[0+:PAIRS*X_W]), .b(x[PAIRS*X_W+:PAIRS*X_W]), .sum(shared)
  );

  genvar lane, n;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      wire [2*PAIRS*W-1:0] factors;
      wire [SUM_W-1:0] whole;
      reg [SUM_W-1:0] sum;
      for (n = 0; n < 2 * PAIRS; n = n + 1) begin : g_factor
        wire [X_W-1:0] element = x[n*X_W+:X_W];
        wire [WEIGHT_W-1:0] weight = weights[(lane*2*PAIRS+(n+PAIRS)%(2*PAIRS))*WEIGHT_W+:WEIGHT_W];
        assign factors[n*W+:W] = {{(W - X_W) {element[X_W-1]}}, element} + {{(W - WEIGHT_W) {weight[WEIGHT_W-1]}}, weight};
      end
      sq_multiply_add #(.TERMS(PAIRS), .A_W(W), .B_W(W), .SUM_W(SUM_W), .DSPS(PAIRS)) products (
          .clk(clk), .a(factors[0+:PAIRS*W]), .b(factors[PAIRS*W+:PAIRS*W]), .sum(whole)
      );
      always @(posedge clk) sum <= whole - shared;
      assign sums[lane*SUM_W+:SUM_W] = sum;
    end
  endgenerate
endmodule

`default_nettype wire
