// Centred recursive interpolation with its passes laid out in a row: the body of sq_cri_sigmoid,
// sq_cri_tanh and sq_cri_derivative.
//
// x: two's complement, IN_FRAC fraction bits. y: unsigned, OUT_FRAC bits, all of them fraction.
// Latency: see sq_activation_latency. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_unrolled #(
    parameter integer DERIVATIVE = 0,   // 0 for the sigmoid, 1 for its derivative
    parameter integer IN_W       = 16,  // input bits
    parameter integer IN_FRAC    = 12,  // input fraction bits
    parameter integer OUT_FRAC   = 12,  // output bits
    parameter integer Q          = 4,   // interpolation level, 1 to 4
    parameter integer PIPELINE   = 0    // 1 puts a register after each adder
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire [OUT_FRAC-1:0] y
);

  `include "sq_cri.vh"

  localparam FRAC = sq_cri_frac(DERIVATIVE, OUT_FRAC);

  genvar i;
  generate
    if (Q < 1 || Q > 4) begin : g_bad_q
      sq_error_Q_must_be_1_to_4 error ();
    end else begin : g_chain
      // Pass Q only adds its gap: it is the max(g, h) after the paper's loop.
      for (i = 0; i <= Q + 1; i = i + 1) begin : g_after
        localparam GAP_W = i == 0 ? FRAC - 1 : FRAC - i;
        localparam SUM_W = FRAC - 1 + i;

        wire [GAP_W-1:0] gap;
        wire [SUM_W-1:0] sum;
        wire above, live, mirror;

        if (i == 0) begin : g_start
          sq_cri_start #(
              .DERIVATIVE(DERIVATIVE),
              .IN_W      (IN_W),
              .IN_FRAC   (IN_FRAC),
              .FRAC      (FRAC),
              .PIPELINE  (PIPELINE)
          ) start (.clk(clk), .ce(ce), .x(x), .gap(gap), .above(above), .live(live), .mirror(mirror));
          assign sum = 0;
        end else begin : g_pass
          localparam [31:0] DEPTH = sq_cri_pass_depth(DERIVATIVE, 0, Q, i - 1, FRAC);
          localparam [31:0] MIRRORED_DEPTH = sq_cri_pass_depth(DERIVATIVE, DERIVATIVE, Q, i - 1, FRAC);

          wire [GAP_W-1:0] next_gap;
          wire [SUM_W-1:0] next_sum;
          wire next_above, next_live;

          sq_cri_pass #(
              .GAP_W   (i == 1 ? GAP_W : GAP_W + 1),
              .USEFUL_W(GAP_W),
              .SUM_W   (SUM_W - 1)
          ) pass (
              .depth     (g_after[i-1].mirror ? MIRRORED_DEPTH[GAP_W-1:0] : DEPTH[GAP_W-1:0]),
              .gap       (g_after[i-1].gap),
              .above     (g_after[i-1].above),
              .live      (g_after[i-1].live),
              .sum       (g_after[i-1].sum),
              .next_gap  (next_gap),
              .next_above(next_above),
              .next_live (next_live),
              .next_sum  (next_sum)
          );

          sq_delay #(
              .WIDTH (GAP_W + SUM_W + 3),
              .CLOCKS(i <= Q || DERIVATIVE != 0 ? PIPELINE : 0)
          ) stage (
              .clk(clk),
              .ce (ce),
              .d  ({next_gap, next_sum, next_above, next_live, g_after[i-1].mirror}),
              .q  ({gap, sum, above, live, mirror})
          );
        end
      end

      wire [OUT_FRAC-1:0] result;
      wire unused = &{1'b0, g_after[Q+1].gap, g_after[Q+1].above, g_after[Q+1].live, g_after[Q+1].sum};

      sq_cri_finish #(
          .DERIVATIVE(DERIVATIVE),
          .FRAC      (FRAC),
          .OUT_FRAC  (OUT_FRAC)
      ) finish (.sum(g_after[Q+1].sum[Q+1+:FRAC-1]), .mirror(g_after[Q+1].mirror), .y(result));

      sq_delay #(
          .WIDTH (OUT_FRAC),
          .CLOCKS(PIPELINE)
      ) stage (.clk(clk), .ce(ce), .d(result), .q(y));
    end
  endgenerate

endmodule

`default_nettype wire
