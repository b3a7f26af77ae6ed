// LANES x LANES products a clock. Each lane adds up its dot products of `x` over a group of steps, or in the MAXIMUM
// mode keeps the greatest, which must be a byte. The lanes then leave one a clock, while the next group is summed.
//
// Latency: the first sum comes clog2(LANES) + 4 clocks after `last`. Rate: one step a clock, and LANES clocks a group.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_array #(
    parameter integer LANES  = 4,          // unsigned bytes of `x`, and sums; a power of two
    parameter integer SUM_W  = 26,         // bits a sum, which is signed and wraps
    parameter [63:0]  FAMILY = "portable"  // see sq_overlay_products
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire [              7:0] command,
    input  wire [             23:0] value,
    input  wire [      8*LANES-1:0] x,
    input  wire [8*LANES*LANES-1:0] weights,     // signed bytes, by lane and then by byte of `x`
    input  wire                     valid,
    input  wire                     first,
    input  wire                     last,
    input  wire                     ends_pixel,
    output wire                     due,         // a sum comes in two clocks
    output wire                     due_last,    // and it is a pixel's last
    output wire [        SUM_W-1:0] sum,
    output wire                     busy
);
  `include "sq_overlay.vh"

  localparam integer DOT_W = 16 + $clog2(LANES), DOT = 2 + $clog2(LANES);  // the clock on which a dot product comes

  reg maximum;
  always @(posedge clk) if (command == MODE) maximum <= value[MAXIMUM];
  wire unused = &value;

  // Bit n is for the step of n clocks ago.
  reg [DOT:1] steps;
  reg [DOT-1:1] firsts, pixels;
  reg [DOT+1:1] lasts;
  reg [LANES-1:0] leaving;
  reg replaces, restarts, last_group;

  always @(posedge clk) begin
    steps <= {steps[DOT-1:1], valid};
    lasts <= rst ? 0 : {lasts[DOT:1], last};
    firsts <= {firsts[DOT-2:1], first};
    pixels <= {pixels[DOT-2:1], ends_pixel};
    restarts <= firsts[DOT-1];
    replaces <= firsts[DOT-1] || maximum;
    leaving <= rst ? 0 : lasts[DOT-1] ? ~0 : leaving >> 1;
    if (lasts[DOT-1]) last_group <= pixels[DOT-1];
  end

  wire [LANES*SUM_W-1:0] totals;
  genvar lane, n;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      // The tree is unsigned. Each product's sign bit is inverted on the way in, and the sum's on the way out.
      wire [16*LANES-1:0] products;
      wire [DOT_W-1:0] dot;
      reg [SUM_W-1:0] total;
      for (n = 0; n < LANES; n = n + 2) begin : g_pair
        sq_overlay_products #(.FAMILY(FAMILY)) pair (
            .clk(clk), .x(x[8*n+:16]), .weights(weights[8*(lane*LANES+n)+:16]), .products(products[16*n+:32])
        );
      end
      sq_adder_tree #(.TERMS(LANES), .TERM_W(16), .SUM_W(DOT_W)) tree (
          .clk(clk), .terms(products ^ {LANES{16'h8000}}), .sum(dot)
      );

      wire [SUM_W-1:0] term = {{(SUM_W - DOT_W + 1) {!dot[DOT_W-1]}}, dot[DOT_W-2:0]};
      always @(posedge clk)
        if (steps[DOT] && (restarts || !maximum || dot[7:0] > total[7:0])) total <= replaces ? term : total + term;
      assign totals[lane*SUM_W+:SUM_W] = total;
    end
  endgenerate

  reg [LANES*SUM_W-1:0] held;
  always @(posedge clk) held <= lasts[DOT+1] ? totals : held >> SUM_W;

  assign {due, due_last, sum} = {leaving[0], last_group && !leaving[1], held[SUM_W-1:0]};
  assign busy = lasts != 0 || due;
endmodule

`default_nettype wire
