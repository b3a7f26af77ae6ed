// A signed number times a multiplier in base 4, in LUTs. A digit's two bits, from 0 to 3, mean -1, 0, 1 and 2.
//
// So a row is nothing, x, twice x or ~x, and each of its bits fits a 4-input LUT. ~x stands for -x, and a row's sign
// bit is inverted so that no adder extends it. The product is therefore off by an amount that depends on the digits
// alone, which the caller takes off: see squash_model.overlay.entries.
//
// Latency: clog2(DIGITS) + 1 clocks. Rate: one product a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_multiply #(
    parameter integer X_W       = 6,  // bits of x
    parameter integer DIGITS    = 3,
    parameter integer PRODUCT_W = 12  // bits of the product, which wraps; at most X_W + 2 * DIGITS
) (
    input  wire                 clk,
    input  wire [      X_W-1:0] x,
    input  wire [ 2*DIGITS-1:0] digits,
    output wire [PRODUCT_W-1:0] product
);
  localparam integer LEVELS = $clog2(DIGITS);

  genvar level, n;
  generate
    for (level = 0; level <= LEVELS; level = level + 1) begin : g_level
      localparam integer W = level == 0 ? X_W + 1 : X_W + (2 << level);
      for (n = 0; n << level < DIGITS; n = n + 1) begin : g_node
        reg [W-1:0] value;
        if (level == 0) begin : g_row
          wire [1:0] digit = digits[2*n+:2];
          wire [X_W:0] once = {x[X_W-1], x};
          wire [X_W:0] row = digit[1] ? (digit[0] ? {x, 1'b0} : once) : ~once & {(X_W + 1) {!digit[0]}};
          always @(posedge clk) value <= {!row[X_W], row[X_W-1:0]};
        end else begin : g_sum
          localparam integer SHIFT = 1 << level, BELOW_W = level == 1 ? X_W + 1 : W - SHIFT;
          wire [W-1:0] low = {{(W - BELOW_W) {1'b0}}, g_level[level-1].g_node[2*n].value};
          if ((2 * n + 1) << (level - 1) < DIGITS) begin : g_pair
            wire [W-1:0] high = {{(W - BELOW_W) {1'b0}}, g_level[level-1].g_node[2*n+1].value};
            wire unused = &high[W-1-:SHIFT];
            always @(posedge clk) value <= {low[W-1:SHIFT] + high[W-SHIFT-1:0], low[SHIFT-1:0]};
          end else begin : g_single
            always @(posedge clk) value <= low;
          end
        end
      end
    end
  endgenerate

  wire unused = &g_level[LEVELS].g_node[0].value;
  assign product = g_level[LEVELS].g_node[0].value[PRODUCT_W-1:0];
endmodule

`default_nettype wire
