// The sum of TERMS signed products, through a registered tree. Latency 3 + clog2(TERMS) clocks.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_multiply_add #(
    parameter integer TERMS = 3,
    parameter integer A_W   = 9,   // bits of each `a`
    parameter integer B_W   = 8,   // bits of each `b`
    parameter integer SUM_W = 20,  // bits of the sum, which wraps
    parameter integer DSPS  = 1    // how many of the products are written for DSP blocks
) (
    input  wire                 clk,
    input  wire [TERMS*A_W-1:0] a,
    input  wire [TERMS*B_W-1:0] b,
    output wire [    SUM_W-1:0] sum
);
  localparam integer LEVELS = $clog2(TERMS), ROOT_W = A_W + B_W + LEVELS;

  genvar level, n;
  generate
    for (level = 0; level <= LEVELS; level = level + 1) begin : g_level
      localparam integer W = A_W + B_W + level;
      for (n = 0; n << level < TERMS; n = n + 1) begin : g_node
        wire [W-1:0] value;
        if (level == 0) begin : g_product
          sq_multiply #(.A_W(A_W), .B_W(B_W), .USE_DSP(n < DSPS ? 1 : 0)) multiply (
              .clk(clk), .ce(1'b1), .a(a[n*A_W+:A_W]), .b(b[n*B_W+:B_W]), .product(value)
          );
        end else begin : g_sum
          wire [W-2:0] left = g_level[level-1].g_node[2*n].value;
          wire [W-2:0] right;
          reg  [W-1:0] total;
          if ((2 * n + 1) << (level - 1) < TERMS) begin : g_pair
            assign right = g_level[level-1].g_node[2*n+1].value;
          end else begin : g_single
            assign right = 0;
          end
          always @(posedge clk) total <= {left[W-2], left} + {right[W-2], right};
          assign value = total;
        end
      end
    end

    if (SUM_W > ROOT_W) begin : g_extend
      wire [ROOT_W-1:0] root = g_level[LEVELS].g_node[0].value;
      assign sum = {{(SUM_W - ROOT_W) {root[ROOT_W-1]}}, root};
    end else begin : g_wrap
      wire unused = &g_level[LEVELS].g_node[0].value;
      assign sum = g_level[LEVELS].g_node[0].value[SUM_W-1:0];
    end
  endgenerate
endmodule

`default_nettype wire
