// 2 slope t + 4 bend t^2, less a constant, for a position t between -1 and 1. Every adder takes one LUT a bit.
//
// Each bit of the position is a digit of +1 or -1, so t = d0/2 + d1/4 + ... and the product has a term for
// each: d0 slope + d1 slope/2 + ... The square needs no multiplier of its own. After digit i the slope at the
// middle of what is left has changed, which adds di bend/4^i to the next term. The first BENDS digits do that,
// and what remains of the square is 4^-BENDS of it.
//
// Only the digits' differences, the Gray code, matter until the end: where two neighbours differ, everything
// below is negated. A number n here stands for n + 1/2, so inverting it negates it exactly, and the inversion
// shares the adder's LUT. A carry into each adder rounds the bits that its term drops.
//
// All numbers are two's complement. Latency: PIPELINE * (1 + sq_piecewise_product_clocks(TERMS, BENDS)).
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_piecewise_product #(
    parameter integer SLOPE_W  = 6,  // at least TERMS. Term i must fit in SLOPE_W - i bits.
    parameter integer BEND_W   = 3,  // less than SLOPE_W
    parameter integer TERMS    = 4,  // bits of the position, at least 2
    parameter integer BENDS    = 1,  // less than TERMS
    parameter integer PIPELINE = 0   // 1 puts a register after every second adder
) (
    input  wire               clk,
    input  wire               ce,
    input  wire [SLOPE_W-1:0] slope,
    input  wire [ BEND_W-1:0] bend,
    input  wire [  TERMS-1:0] position,  // in Gray code
    input  wire               reverse,   // inverts the product
    output wire [  SLOPE_W:0] product
);

  // Enabled clocks from the first register until term i is known, and until row i adds it.
  function integer sq_known(input integer sq_i);
    sq_known = PIPELINE * (sq_i > BENDS ? (BENDS + 1) / 2 : (BENDS + 1) / 2 - (BENDS - sq_i + 1) / 2);
  endfunction

  function integer sq_added(input integer sq_i);
    sq_added = sq_known(BENDS) + (sq_i == TERMS - 1 ? 0 : PIPELINE * (TERMS / 2 - sq_i / 2 - 1));
  endfunction

  wire left = !position[TERMS-1];

  genvar i;
  generate
    for (i = 0; i < TERMS; i = i + 1) begin : g_term
      localparam W = SLOPE_W - i;

      wire [W-1:0] term;
      wire [BEND_W-1:0] turn;  // the bend, as the first digit sees it
      wire [TERMS-1:0] flips;  // Bit i is set where digit i differs from the one before.
      wire round;

      if (i == 0) begin : g_slope
        wire [TERMS-1:0] in_order;
        genvar k;
        for (k = 0; k < TERMS; k = k + 1) begin : g_digit
          assign in_order[k] = k == 0 ? left != reverse : position[TERMS-1-k];
        end
        assign round = 1'b0;
        sq_delay #(
            .WIDTH (W + BEND_W + TERMS),
            .CLOCKS(PIPELINE)
        ) stage (.clk(clk), .ce(ce), .d({slope, bend ^ {BEND_W{left}}, in_order}), .q({term, turn, flips}));
      end else if (i <= BENDS) begin : g_bent
        localparam DROPPED = 2 * i - 2 < BEND_W ? 2 * i - 2 : BEND_W - 1;
        localparam ROUND_BIT = i == 1 ? 0 : 2 * i - 3 < BEND_W ? 2 * i - 3 : BEND_W - 1;

        wire [W:0] last = g_term[i-1].term;
        wire [BEND_W-1:0] last_turn = g_term[i-1].turn;
        wire [W-1:0] sum;

        sq_adder #(
            .A_W  (BEND_W - DROPPED),
            .B_W  (W),
            .SUM_W(W)
        ) add (.a(last_turn[BEND_W-1:DROPPED]), .b(last[W:1]), .carry(i == 1 ? last[0] : last_turn[ROUND_BIT]), .sum(sum));

        assign round = i % 2 == 1;  // Every two terms' halves make a whole.
        sq_delay #(
            .WIDTH (W + BEND_W + TERMS),
            .CLOCKS(sq_known(i) - sq_known(i - 1))
        ) stage (
            .clk(clk),
            .ce (ce),
            .d  ({sum ^ {W{g_term[i-1].flips[i]}}, last_turn, g_term[i-1].flips}),
            .q  ({term, turn, flips})
        );
      end else begin : g_halved
        assign {term, round, turn, flips} = {g_term[i-1].term, g_term[i-1].turn, g_term[i-1].flips};
      end
    end

    // From the smallest term up. The bent terms already have their signs.
    for (i = TERMS - 1; i >= 0; i = i - 1) begin : g_row
      localparam W = SLOPE_W - i;

      wire [W-1:0] term;
      wire [W:0] sum, total;
      wire round, flip;

      sq_delay #(
          .WIDTH (W + 2),
          .CLOCKS(sq_added(i) - sq_known(i))
      ) wait_turn (.clk(clk), .ce(ce), .d({g_term[i].term, g_term[i].round, g_term[i].flips[i]}), .q({term, round, flip}));

      if (i == TERMS - 1) begin : g_smallest
        wire unused = &{1'b0, round, g_term[i].turn, g_term[i].flips};
        assign sum = {term[W-1], term};
      end else begin : g_next
        // The operand that has just been inverted goes to b.
        sq_adder #(
            .A_W  (W),
            .B_W  (W),
            .SUM_W(W + 1)
        ) add (
            .a    (i < BENDS ? g_row[i+1].total : term),
            .b    (i < BENDS ? term : g_row[i+1].total),
            .carry(i > BENDS ? round : i % 2 == 1),
            .sum  (sum)
        );
      end

      sq_delay #(
          .WIDTH (W + 1),
          .CLOCKS(i % 2 == 0 && i < TERMS - 1 ? PIPELINE : 0)
      ) stage (.clk(clk), .ce(ce), .d(sum ^ {(W + 1) {flip && (i == 0 || i > BENDS)}}), .q(total));
    end
  endgenerate

  assign product = g_row[0].total;

endmodule

`default_nettype wire
