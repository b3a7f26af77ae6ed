// Dot products on general LUT multipliers, each of which takes a new input and a new weight every clock.
//
// A vector is STEPS beats of LANES unsigned words. Not pipelined. The sink must always be ready.
`default_nettype none

module peer_folded #(
    parameter integer LANES    = 2,  // multipliers for each output
    parameter integer STEPS    = 2,  // beats a result
    parameter integer IN_W     = 4,  // bits a word
    parameter integer OUTPUTS  = 1,  // sums a result
    parameter integer SUM_W    = 9,  // bits a sum
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter [OUTPUTS*LANES*STEPS*WEIGHT_W-1:0] WEIGHTS = 16'h3e71  // by output, then lane, then step
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire [   LANES*IN_W-1:0] s_axis_tdata,
    input  wire                     s_axis_tvalid,
    output wire                     s_axis_tready,
    output reg  [OUTPUTS*SUM_W-1:0] m_axis_tdata,
    output reg                      m_axis_tvalid,
    input  wire                     m_axis_tready
);
  localparam integer PRODUCT_W = IN_W + WEIGHT_W;

  wire [$clog2(STEPS)-1:0] step;
  wire go = s_axis_tvalid && s_axis_tready;
  wire last;
  sq_counter #(.COUNT(STEPS)) steps (.clk(clk), .rst(rst), .ce(go), .value(step), .last(last));
  always @(posedge clk) m_axis_tvalid <= !rst && go && last;
  assign s_axis_tready = m_axis_tready;

  // The product is written as gates, with no carry chain, so that synthesis can merge it with the weight's
  // table: with four steps, each bit of a 4-bit input's product is a single 6-input LUT.
  function [PRODUCT_W-1:0] multiply(input [IN_W-1:0] x, input [WEIGHT_W-1:0] weight);
    integer row, place;
    reg addend, carry;
    begin
      multiply = 0;
      for (row = 0; row < IN_W; row = row + 1) begin
        carry = 1'b0;
        for (place = row; place < PRODUCT_W; place = place + 1) begin
          addend = x[row] && weight[place-row<WEIGHT_W?place-row : WEIGHT_W-1];
          {carry, multiply[place]} = {
            multiply[place] ^ addend ? carry : addend, multiply[place] ^ addend ^ carry
          };
        end
      end
    end
  endfunction

  genvar o, n;
  generate
    for (o = 0; o < OUTPUTS; o = o + 1) begin : g_output
      // A heap: node n adds nodes 2n and 2n + 1, and the products are nodes LANES onwards. The dummy low bits
      // stop synthesis from merging the additions.
      for (n = 2 * LANES - 1; n > 0; n = n - 1) begin : g_node
        localparam integer W = n >= LANES ? PRODUCT_W : PRODUCT_W + $clog2(2 * LANES) - $clog2(n + 1);
        wire signed [W:0] value;
        if (n >= LANES) begin : g_product
          localparam [STEPS*WEIGHT_W-1:0] ROM = WEIGHTS[(o*LANES+n-LANES)*STEPS*WEIGHT_W+:STEPS*WEIGHT_W];
          wire [WEIGHT_W-1:0] weight;
          sq_table #(.WIDTH(WEIGHT_W), .DEPTH(STEPS), .CONTENTS(ROM)) rom (.address(step), .word(weight));
          assign value = {multiply(s_axis_tdata[(n-LANES)*IN_W+:IN_W], weight), 1'b0};
        end else begin : g_sum
          wire signed [W:0] sum = g_node[2*n].value + g_node[2*n+1].value;
          assign value = {sum[W:1], 1'b0};
        end
      end
      wire signed [SUM_W-1:0] part = g_node[1].value >>> 1;
      always @(posedge clk)
        if (go) m_axis_tdata[o*SUM_W+:SUM_W] <= part + (step == 0 ? 0 : m_axis_tdata[o*SUM_W+:SUM_W]);
    end
  endgenerate
endmodule

`default_nettype wire
