// A signed product. Latency three clocks with `ce`.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_multiply #(
    parameter integer A_W     = 9,  // bits of `a`
    parameter integer B_W     = 8,  // bits of `b`; in LUTs, each is one row of the product
    parameter integer USE_DSP = 0   // 0: shifts and adds; 1: a plain product, for DSP blocks; 2: for blocks of 18 x 18
) (
    input  wire                      clk,
    input  wire                      ce,
    input  wire signed [    A_W-1:0] a,
    input  wire signed [    B_W-1:0] b,
    output wire signed [A_W+B_W-1:0] product
);
  localparam integer PAIRS = (B_W + 1) / 2, FOURS = (B_W + 3) / 4;
  localparam integer LESS_W = A_W < B_W ? A_W : B_W, MORE_W = A_W + B_W - LESS_W;

  genvar n;
  generate
    if (USE_DSP != 0 && (USE_DSP == 2 ? MORE_W : LESS_W) > 18) begin : g_dsp_halves
      // It takes several blocks, too slow to add up in their own clock. So each half has a register.
      localparam integer CUT_W = LESS_W > 18 ? LESS_W : MORE_W, WHOLE_W = A_W + B_W - CUT_W;
      reg signed [CUT_W-1:0] cut;
      reg signed [WHOLE_W-1:0] whole;
      (* keep *) reg signed [WHOLE_W+16:0] low;
      (* keep *) reg signed [A_W+B_W-18:0] high;
      reg [A_W+B_W-1:0] product_q;
      always @(posedge clk)
        if (ce) begin
          {cut, whole} <= CUT_W == B_W ? {b, a} : {a, b};
          low <= whole * $signed({1'b0, cut[16:0]});
          high <= whole * $signed(cut[CUT_W-1:17]);
          product_q <= {high + {{(CUT_W - 17) {low[WHOLE_W+16]}}, low[WHOLE_W+16:17]}, low[16:0]};
        end
      assign product = product_q;
    end else if (USE_DSP != 0) begin : g_dsp
      // Yosys 0.69's iCE40 mapping can give a register after a product to two DSP blocks, and lose the
      // product. So there is only one there, and it is kept.
      reg signed [A_W-1:0] a_1, a_2;
      reg signed [B_W-1:0] b_1, b_2;
      (* keep *) reg signed [A_W+B_W-1:0] product_q;
      always @(posedge clk)
        if (ce) begin
          {a_1, b_1, a_2, b_2} <= {a, b, a_1, b_1};
          product_q <= a_2 * b_2;
        end
      assign product = product_q;
    end else begin : g_luts
      // The first clock adds rows in pairs, the second in fours, and the third adds those up.
      wire [A_W:0] row = {a[A_W-1], a};

      for (n = 0; n < PAIRS; n = n + 1) begin : g_pair
        localparam integer ROWS = 2 * n + 1 < B_W ? 2 : 1;
        reg [A_W+ROWS-1:0] part;
        if (ROWS == 1) begin : g_sign_row
          always @(posedge clk) if (ce) part <= b[2*n] ? -row : 0;
        end else begin : g_two_rows
          // Add or keep, rather than mask and add: the choice then shares each adder bit's LUT.
          wire [A_W:0] low = b[2*n] ? row : 0;
          wire [A_W:0] halved = {low[A_W], low[A_W:1]};
          wire [A_W:0] both = 2 * n + 2 == B_W ? halved - row : halved + row;
          always @(posedge clk) if (ce) part <= {b[2*n+1] ? both : halved, low[0]};
        end
      end

      for (n = 0; n < FOURS; n = n + 1) begin : g_four
        localparam integer LOW = 4 * n, ROWS = B_W - LOW < 4 ? B_W - LOW : 4;
        reg [A_W+ROWS-1:0] part;
        wire [A_W+LOW+ROWS-1:0] total;
        if (ROWS <= 2) begin : g_one_pair
          always @(posedge clk) if (ce) part <= g_pair[2*n].part;
        end else begin : g_two_pairs
          wire [A_W+1:0] low = g_pair[2*n].part;
          always @(posedge clk)
            if (ce) part <= {g_pair[2*n+1].part + {{(ROWS - 2) {low[A_W+1]}}, low[A_W+1:2]}, low[1:0]};
        end
        if (n == 0) begin : g_first
          assign total = part;
        end else begin : g_later
          wire [A_W+LOW-1:0] below = g_four[n-1].total;
          assign total = {part + {{ROWS{below[A_W+LOW-1]}}, below[A_W+LOW-1:LOW]}, below[LOW-1:0]};
        end
      end

      reg [A_W+B_W-1:0] product_q;
      always @(posedge clk) if (ce) product_q <= g_four[FOURS-1].total;
      assign product = product_q;
    end
  endgenerate
endmodule

`default_nettype wire
