// LANES dot products of one signed vector with vectors of signed weights, PACK products in each multiplier.
//
// The weights of PACK lanes stand FIELD_W bits apart in one operand, so each product has a field of the result.
// CHAIN multipliers add into one another, as DSP blocks do, before the fields are cut apart and go into trees.
// Half a field is added to each, so that none is negative and none borrows from the next. A sum is therefore
// too large by that much for each chain.
//
// The operand is made by wires alone: each weight is extended by its sign up to the next. So the caller gives a
// weight less 1 wherever the number below it is negative. With PACK > 1 no true weight is -2^(WEIGHT_W-1).
//
// Latency: LEAD + 1 + CHAIN + clog2(CHAINS) clocks. Rate: one vector a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_dsp_products #(
    parameter integer INPUTS   = 3,  // elements of a vector
    parameter integer LANES    = 2,  // dot products; a multiple of PACK
    parameter integer PACK     = 2,  // products in a multiplier
    parameter integer CHAIN    = 2,  // multipliers that add into one another
    parameter integer LEAD     = 0,  // registers before every multiplier, for the way to its block
    parameter integer X_W      = 4,  // bits an element, two's complement
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter integer SUM_W    = 11  // bits a sum, which wraps
) (
    input  wire                             clk,
    input  wire [           INPUTS*X_W-1:0] x,
    input  wire [LANES*INPUTS*WEIGHT_W-1:0] weights,  // by lane, then element
    output wire [          LANES*SUM_W-1:0] sums
);
  localparam integer CHAINS = (INPUTS + CHAIN - 1) / CHAIN;
  localparam integer FIELD_W = X_W + WEIGHT_W + $clog2(CHAIN) - (PACK > 1 ? 1 : 0);
  localparam integer OPERAND_W = (PACK - 1) * FIELD_W + WEIGHT_W, TOTAL_W = PACK * FIELD_W;
  localparam integer PRODUCT_W = OPERAND_W + X_W < TOTAL_W ? OPERAND_W + X_W : TOTAL_W;
  // The top field lends to none, so its half is just its sign bit, inverted.
  localparam [TOTAL_W-1:0] TOP_HALF = {1'b1, {(TOTAL_W - 1) {1'b0}}};
  localparam [TOTAL_W-1:0] LOWER_HALVES = {PACK{1'b1, {(FIELD_W - 1) {1'b0}}}} ^ TOP_HALF;
  localparam integer MISSING = CHAINS * CHAIN - INPUTS;  // The first chain is short by this, at its start.

  genvar i, group, f;
  generate
    if (PACK < 1 || LANES % PACK != 0) begin : g_bad_pack
      sq_error_PACK_must_divide_LANES error ();
    end else if (CHAIN < 1 || CHAIN > INPUTS) begin : g_bad_chain
      sq_error_CHAIN_must_be_1_to_INPUTS error ();
    end

    // Each multiplier of a chain works a clock after the one before.
    for (i = 0; i < INPUTS; i = i + 1) begin : g_element
      wire signed [X_W-1:0] late;
      sq_delay #(.WIDTH(X_W), .CLOCKS(LEAD + (i + MISSING) % CHAIN)) skew (
          .clk(clk), .ce(1'b1), .d(x[i*X_W+:X_W]), .q(late)
      );
    end

    for (group = 0; group < LANES / PACK; group = group + 1) begin : g_group
      wire [PACK*INPUTS*WEIGHT_W-1:0] own = weights[group*PACK*INPUTS*WEIGHT_W+:PACK*INPUTS*WEIGHT_W];
      for (i = 0; i < INPUTS; i = i + 1) begin : g_multiplier
        localparam integer PLACE = (i + MISSING) % CHAIN;
        wire [PACK*WEIGHT_W-1:0] early, late;
        wire [TOTAL_W-1:0] fields;
        wire unused = &fields;
        for (f = 0; f < PACK; f = f + 1) begin : g_field
          assign early[f*WEIGHT_W+:WEIGHT_W] = own[(f*INPUTS+i)*WEIGHT_W+:WEIGHT_W];
          assign fields[f*FIELD_W+:FIELD_W] = {{(FIELD_W - WEIGHT_W) {late[(f+1)*WEIGHT_W-1]}}, late[f*WEIGHT_W+:WEIGHT_W]};
        end
        sq_delay #(.WIDTH(PACK * WEIGHT_W), .CLOCKS(LEAD + PLACE)) skew (.clk(clk), .ce(1'b1), .d(early), .q(late));

        wire signed [TOTAL_W-1:0] carried;
        if (i == 0 || PLACE == 0) begin : g_head
          assign carried = LOWER_HALVES;
        end else begin : g_link
          assign carried = g_multiplier[i-1].total;
        end
        // Kept, or Yosys 0.69 gives a register to two of an iCE40's DSP blocks, and loses a product.
        (* keep *) reg signed [PRODUCT_W-1:0] product;
        (* keep *) reg signed [TOTAL_W-1:0] total;
        always @(posedge clk) begin
          product <= $signed(fields[OPERAND_W-1:0]) * g_element[i].late;
          /* verilator lint_off WIDTHEXPAND */  // Tools find a DSP block's adder only if they extend the sign.
          total <= carried + product;
          /* verilator lint_on WIDTHEXPAND */
        end
      end

      for (f = 0; f < PACK; f = f + 1) begin : g_lane
        wire [CHAINS*FIELD_W-1:0] terms;
        for (i = 0; i < CHAINS; i = i + 1) begin : g_chain
          assign terms[i*FIELD_W+:FIELD_W] =
              g_multiplier[(i+1)*CHAIN-1-MISSING].total[f*FIELD_W+:FIELD_W] ^ TOP_HALF[f*FIELD_W+:FIELD_W];
        end
        sq_adder_tree #(.TERMS(CHAINS), .TERM_W(FIELD_W), .SUM_W(SUM_W)) tree (
            .clk(clk), .terms(terms), .sum(sums[(group*PACK+f)*SUM_W+:SUM_W])
        );
      end
    end
  endgenerate
endmodule

`default_nettype wire
