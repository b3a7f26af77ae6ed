// One pass of centred recursive interpolation, in difference form. The paper's pass is
//
//   g' = max(g, h);   h' = (g + h + depth) / 2
//
// With d = h - g, that is g' = g + max(d, 0) and d' = (depth - |d|) / 2. Here `gap` is |d|, `above` is
// d > 0 and `sum` is g. Both numbers come out doubled in place of the halving, so no bit is lost and the
// result is monotonic. The 1 shifted into the sum makes up for the ones' complement magnitudes.
//
// A gap of 2^USEFUL_W or more is too wide for the remaining depths to close; it clears `live`, which
// lets each pass be a bit narrower than the last. Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_pass #(
    parameter integer GAP_W    = 12,  // bits of the gap that comes in
    parameter integer USEFUL_W = 11,  // bits of the depth and of the gap that goes out, at most GAP_W
    parameter integer SUM_W    = 13   // bits of the sum that comes in, at least GAP_W
) (
    input  wire [USEFUL_W-1:0] depth,
    input  wire [   GAP_W-1:0] gap,
    input  wire                above,
    input  wire                live,
    input  wire [   SUM_W-1:0] sum,
    output wire [USEFUL_W-1:0] next_gap,
    output wire                next_above,
    output wire                next_live,
    output wire [     SUM_W:0] next_sum
);

  wire [USEFUL_W:0] excess = {1'b0, gap[USEFUL_W-1:0]} + {1'b1, ~depth} + 1'b1;
  wire closed = excess[USEFUL_W];

  assign next_gap   = excess[USEFUL_W-1:0] ^ {USEFUL_W{closed}};
  assign next_live  = live && gap >> USEFUL_W == 0;
  assign next_above = next_live && closed;
  // As a choice after the adder, rather than a mask before it, this fits one LUT4 a bit.
  assign next_sum   = {above ? sum + {{(SUM_W - GAP_W) {1'b0}}, gap} : sum, 1'b1};

endmodule

`default_nettype wire
