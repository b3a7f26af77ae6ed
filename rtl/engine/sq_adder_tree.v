// The sum of TERMS unsigned numbers, through a tree with a register after each adder.
//
// Latency: clog2(TERMS) clocks. Rate: one sum a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_adder_tree #(
    parameter integer TERMS  = 3,
    parameter integer TERM_W = 4,  // bits a term
    parameter integer SUM_W  = 6   // bits of the sum, which wraps
) (
    input  wire                    clk,
    input  wire [TERMS*TERM_W-1:0] terms,
    output wire [       SUM_W-1:0] sum
);
  localparam integer LEVELS = $clog2(TERMS), ROOT_W = TERM_W + LEVELS;

  genvar level, n;
  generate
    for (level = 0; level <= LEVELS; level = level + 1) begin : g_level
      localparam integer W = TERM_W + level;
      for (n = 0; n << level < TERMS; n = n + 1) begin : g_node
        wire [W-1:0] value;
        if (level == 0) begin : g_term
          assign value = terms[n*TERM_W+:TERM_W];
        end else begin : g_sum
          wire [W-1:0] left = {1'b0, g_level[level-1].g_node[2*n].value};
          reg  [W-1:0] total;
          if ((2 * n + 1) << (level - 1) < TERMS) begin : g_pair
            always @(posedge clk) total <= left + {1'b0, g_level[level-1].g_node[2*n+1].value};
          end else begin : g_single
            always @(posedge clk) total <= left;
          end
          assign value = total;
        end
      end
    end
  endgenerate

  wire [SUM_W+ROOT_W-1:0] root = {{SUM_W{1'b0}}, g_level[LEVELS].g_node[0].value};
  wire unused = &{clk, root[SUM_W+:ROOT_W]};
  assign sum = root[SUM_W-1:0];
endmodule

`default_nettype wire
