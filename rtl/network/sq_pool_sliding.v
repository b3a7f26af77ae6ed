// The maximum or the sum of the last KERNEL cells of a line, at every cell, in logic that hardly grows with KERNEL.
//
// A sum adds each cell and takes off the one KERNEL cells before it. A maximum doubles the cells that it covers
// at each stage, and its last stage overlaps them. Codes are unsigned, and cells before the line count as zero.
// Latency, in clocks with `ce`: two for a sum, and clog2(KERNEL) for a maximum.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pool_sliding #(
    parameter integer INNER  = 2,  // beats a cell
    parameter integer KERNEL = 5,  // cells a window; at least 2
    parameter integer LANES  = 2,  // codes a beat
    parameter integer WIDTH  = 8,  // bits a code, with room for the sum
    parameter integer SUM    = 0,  // 0: maximum; 1: sum
    parameter integer W      = 3   // bits of `index`
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire                   ce,
    input  wire                   valid,
    input  wire                   wanted,  // the window that ends on this cell is to be given
    input  wire [          W-1:0] index,   // of the cell in its line
    input  wire [LANES*WIDTH-1:0] codes,
    output wire [LANES*WIDTH-1:0] result,
    output wire                   result_valid
);
  localparam integer BITS = LANES * WIDTH, STAGES = SUM != 0 ? 2 : $clog2(KERNEL);

  wire [(STAGES+1)*BITS-1:0] data;
  wire [(STAGES+1)*W-1:0] indices;
  wire [STAGES:0] valids, wanteds;
  wire unused = &indices[STAGES*W+:W];

  assign {data[0+:BITS], indices[0+:W], valids[0], wanteds[0]} = {codes, index, valid, wanted};
  assign result = data[STAGES*BITS+:BITS];
  assign result_valid = valids[STAGES] && wanteds[STAGES];

  genvar s, n;
  generate
    if (KERNEL < 2) begin : g_bad_kernel
      sq_error_KERNEL_must_be_at_least_2 error ();
    end
    for (s = 0; s < STAGES; s = s + 1) begin : g_stage
      localparam integer DOUBLING = 2 << s > KERNEL ? KERNEL - (1 << s) : 1 << s;
      localparam integer BACK = SUM == 0 ? DOUBLING : s == 0 ? KERNEL : 1;  // cells
      wire [BITS-1:0] now = data[s*BITS+:BITS];
      wire [BITS-1:0] earlier, combined;
      wire on_line;
      reg [BITS-1:0] data_q;
      reg [W-1:0] index_q;
      reg valid_q, wanted_q;

      sq_span #(.W(W), .FIRST(BACK), .LAST(1 << W), .STRIDE(1)) line (.index(indices[s*W+:W]), .hit(on_line));
      sq_line_buffer #(.WIDTH(BITS), .DEPTH(BACK * INNER)) cells (
          .clk(clk), .rst(rst), .ce(ce && valids[s]), .d(SUM != 0 && s == 1 ? combined : now), .q(earlier)
      );
      for (n = 0; n < LANES; n = n + 1) begin : g_lane
        wire [WIDTH-1:0] a = now[n*WIDTH+:WIDTH];
        wire [WIDTH-1:0] b = earlier[n*WIDTH+:WIDTH];
        assign combined[n*WIDTH+:WIDTH] = !on_line ? a : SUM == 0 ? (b > a ? b : a) : s == 0 ? a - b : a + b;
      end

      always @(posedge clk) begin
        if (ce) {data_q, index_q, valid_q, wanted_q} <= {combined, indices[s*W+:W], valids[s], wanteds[s]};
        if (rst) valid_q <= 1'b0;
      end
      assign {data[(s+1)*BITS+:BITS], indices[(s+1)*W+:W]} = {data_q, index_q};
      assign {valids[s+1], wanteds[s+1]} = {valid_q, wanted_q};
    end
  endgenerate
endmodule

`default_nettype wire
