// A signed product. Latency two clocks with `ce`.
`default_nettype none

module sq_multiply #(
    parameter integer A_W     = 9,  // bits of `a`
    parameter integer B_W     = 8,  // bits of `b`; in LUTs, each is one row of adders
    parameter integer USE_DSP = 0   // 1: a plain product, which tools put in DSP blocks; 0: shifts and adds
) (
    input  wire                      clk,
    input  wire                      ce,
    input  wire signed [    A_W-1:0] a,
    input  wire signed [    B_W-1:0] b,
    output wire signed [A_W+B_W-1:0] product
);
  localparam integer ROWS = 4;  // added in the first clock; the second adds up the groups
  localparam integer GROUPS = (B_W + ROWS - 1) / ROWS;

  genvar g;
  generate
    if (USE_DSP != 0) begin : g_dsp
      // Yosys 0.69's iCE40 mapping can give one register to two DSP blocks, and lose a product. So there is
      // only one on each side, and the one after is kept.
      reg signed [A_W-1:0] a_q;
      reg signed [B_W-1:0] b_q;
      (* keep *) reg signed [A_W+B_W-1:0] product_q;
      assign product = product_q;
      always @(posedge clk)
        if (ce) begin
          {a_q, b_q} <= {a, b};
          product_q <= a_q * b_q;
        end
    end else begin : g_luts
      for (g = 0; g < GROUPS; g = g + 1) begin : g_group
        localparam integer LOW = g * ROWS, N = B_W - LOW < ROWS ? B_W - LOW : ROWS;
        reg [A_W+N-1:0] part_d, part_q;
        reg [A_W:0] row;
        wire [A_W+LOW+N-1:0] total;
        integer i;

        // Add or keep, rather than mask and add: the choice then shares each adder bit's LUT.
        always @* begin
          row = 0;
          part_d = 0;
          for (i = 0; i < N; i = i + 1) begin
            row = {row[A_W], row[A_W:1]};
            if (b[LOW+i]) row = LOW + i == B_W - 1 ? row - {a[A_W-1], a} : row + {a[A_W-1], a};
            part_d[i+:A_W+1] = row;
          end
        end
        always @(posedge clk) if (ce) part_q <= part_d;

        if (g == 0) begin : g_first
          assign total = part_q;
        end else begin : g_later
          wire [A_W+LOW-1:0] below = g_group[g-1].total;
          assign total = {part_q + {{N{below[A_W+LOW-1]}}, below[A_W+LOW-1:LOW]}, below[LOW-1:0]};
        end
      end
      reg [A_W+B_W-1:0] product_q;
      always @(posedge clk) if (ce) product_q <= g_group[GROUPS-1].total;
      assign product = product_q;
    end
  endgenerate
endmodule

`default_nettype wire
