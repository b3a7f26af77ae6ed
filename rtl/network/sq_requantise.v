// clip((x * multiplier + offset) >> SHIFT, LOW, HIGH), with a multiplier and an offset for each channel.
//
// The offset holds the bias and the rounding; LOW = 0 makes it a ReLU. The shift is arithmetic, so it
// floors. With nudges, the offset grows by the channel's nudge where the result would be PIVOT or more, so
// that ties can round away from a zero point. Latency six clocks, or seven with nudges; one beat a clock.
//
// With SERIAL, each stage takes MULTIPLIER_W clocks, and there are three fewer. No multiplier may be negative.
//
// With NARROW_W, only so many bits of x reach the multiplier, which may save DSP blocks. The range of x is cut into
// spans of 2^(NARROW_W - 4) codes, numbered from the least. A channel keeps the 16 from its entry in BASES up, and x
// is counted from the middle of those. An x outside them moves to the nearest, whose results must all be clipped.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_requantise #(
    parameter integer CHANNELS     = 2,
    parameter integer LANES        = 1,   // channels a beat; divides CHANNELS
    parameter integer IN_W         = 12,  // bits a code in
    parameter integer IN_SIGNED    = 1,   // 1: two's complement
    parameter integer MULTIPLIER_W = 6,   // bits a multiplier, two's complement
    parameter integer OFFSET_W     = 10,  // bits an offset, two's complement
    parameter integer NUDGE_W      = 0,   // bits a nudge, unsigned; 0: there are none
    parameter integer SHIFT        = 7,
    parameter integer OUT_W        = 8,   // bits a code out
    parameter integer OUT_SIGNED   = 1,   // 1: two's complement
    parameter integer TIES_TO_EVEN = 0,   // 1: a result with no remainder, which was a tie, drops to even
    parameter integer USE_DSP      = 1,   // see sq_multiply
    parameter integer SERIAL       = 0,   // 1: multiply a bit a clock, in place of USE_DSP
    parameter integer NARROW_W     = 0,   // bits of x that are multiplied; 0: all
    parameter [OUT_W-1:0] LOW  = OUT_SIGNED != 0 ? ~({OUT_W{1'b1}} >> 1) : 0,  // the least code out
    parameter [OUT_W-1:0] HIGH = ~LOW,  // the greatest code out
    parameter [OUT_W-1:0] PIVOT = 0,  // the least code out that is nudged
    // Generated tables in place of the four below: see sq_rom.
    parameter [63:0] MULTIPLIERS_ROM = 0, OFFSETS_ROM = 0, NUDGES_ROM = 0, BASES_ROM = 0,
    parameter [(MULTIPLIERS_ROM == 0 ? CHANNELS * MULTIPLIER_W : 1)-1:0] MULTIPLIERS = 0,  // channel 0 lowest
    parameter [(OFFSETS_ROM == 0 ? CHANNELS * OFFSET_W : 1)-1:0] OFFSETS = 0,  // channel 0 lowest
    parameter [(NUDGES_ROM == 0 && NUDGE_W > 0 ? CHANNELS * NUDGE_W : 1)-1:0] NUDGES = 0,  // channel 0 lowest
    parameter [(BASES_ROM == 0 && NARROW_W > 0 ? CHANNELS * (IN_W - NARROW_W + 4) : 1)-1:0] BASES = 0  // likewise
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [ LANES*IN_W-1:0] s_axis_tdata,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    output wire [LANES*OUT_W-1:0] m_axis_tdata,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready
);
  function integer larger(input integer a, input integer b);
    larger = a > b ? a : b;
  endfunction

  localparam integer BEATS = CHANNELS / LANES, BEAT_W = BEATS > 1 ? $clog2(BEATS) : 1;
  localparam integer X_W = IN_SIGNED != 0 ? IN_W : IN_W + 1, A_W = NARROW_W > 0 ? NARROW_W : X_W;
  localparam integer PRODUCT_W = A_W + MULTIPLIER_W, SPAN_W = IN_W - NARROW_W + 4;
  localparam integer SUM_W = larger(larger(PRODUCT_W, OFFSET_W), larger(NUDGE_W + 2, SHIFT + OUT_W)) + 1;
  localparam [OUT_W-1:0] FLIP = OUT_SIGNED != 0 ? ~({OUT_W{1'b1}} >> 1) : 0;  // makes a code unsigned

  generate
    if (LANES < 1 || CHANNELS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_CHANNELS error ();
    end else if (SERIAL != 0 && MULTIPLIER_W < 3) begin : g_bad_serial
      sq_error_SERIAL_needs_a_MULTIPLIER_W_of_3_or_more error ();
    end else if (NARROW_W != 0 && (NARROW_W < 5 || NARROW_W >= IN_W || IN_SIGNED == 0)) begin : g_bad_narrow
      sq_error_NARROW_W_must_be_from_5_to_less_than_a_signed_IN_W error ();
    end else if (SHIFT < 0) begin : g_bad_shift
      sq_error_SHIFT_must_not_be_negative error ();
    end else if ((LOW ^ FLIP) > (HIGH ^ FLIP)) begin : g_bad_range
      sq_error_LOW_must_not_exceed_HIGH error ();
    end
  endgenerate

  localparam integer TURNS = SERIAL != 0 ? MULTIPLIER_W : 1, PRODUCT_STAGES = SERIAL != 0 ? 0 : 3;
  localparam integer STAGES = 3 + PRODUCT_STAGES + (NUDGE_W > 0 ? 1 : 0);
  reg [STAGES-1:0] full;
  wire last_turn, unused_last;
  wire ce = last_turn && (m_axis_tready || !full[STAGES-1]);
  wire [(TURNS > 1 ? $clog2(TURNS) : 1)-1:0] turn;
  wire [BEAT_W-1:0] beat, product_beat;
  wire [LANES*MULTIPLIER_W-1:0] multipliers;
  wire [LANES*OFFSET_W-1:0] offsets;

  // The stages move only on the last turn, and wait there.
  assign s_axis_tready = ce;
  assign m_axis_tvalid = full[STAGES-1] && last_turn;
  always @(posedge clk)
    if (rst) full <= 0;
    else if (ce) full <= {full[STAGES-2:0], s_axis_tvalid};
  sq_counter #(.COUNT(TURNS)) turns (.clk(clk), .rst(rst), .ce(ce || !last_turn), .value(turn), .last(last_turn));
  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(ce && s_axis_tvalid), .value(beat), .last(unused_last));
  sq_rom #(
      .WIDTH(LANES * MULTIPLIER_W), .DEPTH(BEATS), .ROM(MULTIPLIERS_ROM), .CONTENTS(MULTIPLIERS)
  ) multiplier_table (.clk(clk), .ce(ce), .address(beat), .word(multipliers));
  sq_rom #(
      .WIDTH(LANES * OFFSET_W), .DEPTH(BEATS), .ROM(OFFSETS_ROM), .CONTENTS(OFFSETS)
  ) offset_table (.clk(clk), .ce(ce), .address(product_beat), .word(offsets));
  sq_delay #(.WIDTH(BEAT_W), .CLOCKS(PRODUCT_STAGES)) multiplying (.clk(clk), .ce(ce), .d(beat), .q(product_beat));

  genvar n;
  generate
    if (NUDGE_W > 0) begin : g_nudges
      reg [BEAT_W-1:0] total_beat;
      wire [LANES*NUDGE_W-1:0] nudges;
      sq_rom #(
          .WIDTH(LANES * NUDGE_W), .DEPTH(BEATS), .ROM(NUDGES_ROM), .CONTENTS(NUDGES)
      ) nudge_table (.clk(clk), .ce(ce), .address(total_beat), .word(nudges));
      always @(posedge clk) if (ce) total_beat <= product_beat;
    end

    if (NARROW_W > 0) begin : g_bases
      wire [LANES*SPAN_W-1:0] bases;
      sq_rom #(
          .WIDTH(LANES * SPAN_W), .DEPTH(BEATS), .ROM(BASES_ROM), .CONTENTS(BASES)
      ) base_table (.clk(clk), .ce(ce), .address(beat), .word(bases));
    end

    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      wire [IN_W-1:0] code = s_axis_tdata[n*IN_W+:IN_W];
      wire [OFFSET_W-1:0] offset = offsets[n*OFFSET_W+:OFFSET_W];
      wire [PRODUCT_W-1:0] product;
      reg [X_W-1:0] x;
      reg [SUM_W-1:0] total;
      wire [SUM_W-1:0] sum;
      reg [OUT_W-1:0] y;

      wire [A_W-1:0] a;
      if (NARROW_W > 0) begin : g_narrowed
        wire [SPAN_W:0] span = {1'b0, !x[X_W-1], x[X_W-2:A_W-4]} - {1'b0, g_bases.bases[n*SPAN_W+:SPAN_W]};
        wire [3:0] nearest = span[SPAN_W:4] == 0 ? span[3:0] : {4{!span[SPAN_W]}};
        assign a = {!nearest[3], nearest[2:0], x[A_W-5:0]};
      end else begin : g_whole
        assign a = x;
      end

      wire [MULTIPLIER_W-1:0] multiplier = multipliers[n*MULTIPLIER_W+:MULTIPLIER_W];
      if (SERIAL != 0) begin : g_serial
        wire unused = multiplier[MULTIPLIER_W-1];
        wire [PRODUCT_W-2:0] bits;
        sq_multiply_serial #(.A_W(A_W), .B_W(MULTIPLIER_W - 1)) multiply (
            .clk(clk), .start(ce), .place(turn), .done(last_turn), .a(a), .b(multiplier[MULTIPLIER_W-2:0]), .product(bits)
        );
        assign product = {bits[PRODUCT_W-2], bits};
      end else begin : g_parallel
        wire unused = &turn;
        sq_multiply #(.A_W(A_W), .B_W(MULTIPLIER_W), .USE_DSP(USE_DSP)) multiply (
            .clk(clk), .ce(ce), .a(a), .b(multiplier), .product(product)
        );
      end

      if (NUDGE_W > 0) begin : g_nudged
        localparam integer TOP_W = SUM_W - SHIFT;
        localparam [TOP_W-1:0] LEAST = {{(TOP_W - OUT_W) {OUT_SIGNED != 0 && PIVOT[OUT_W-1]}}, PIVOT};
        wire [SUM_W-1:0] nudge = {{(SUM_W - NUDGE_W) {1'b0}}, g_nudges.nudges[n*NUDGE_W+:NUDGE_W]};
        reg  [SUM_W-1:0] nudged;
        always @(posedge clk) if (ce) nudged <= $signed(total[SHIFT+:TOP_W]) < $signed(LEAST) ? total : total + nudge;
        assign sum = nudged;
      end else begin : g_plain
        assign sum = total;
      end

      // First clip to the output's format, which needs no comparator, then to LOW and HIGH if they are inside it.
      wire negative = sum[SUM_W-1];
      wire [SUM_W-1:0] spill = (OUT_SIGNED != 0 && negative ? ~sum : sum) >> (SHIFT + OUT_W - OUT_SIGNED);
      wire tie = TIES_TO_EVEN != 0 && SHIFT != 0 && sum << (SUM_W - SHIFT) == {SUM_W{1'b0}};
      wire [OUT_W-1:0] wrapped = sum[SHIFT+:OUT_W] & ~{{(OUT_W - 1) {1'b0}}, tie};
      wire signed [OUT_W:0] rank = {1'b0, wrapped ^ FLIP};
      wire below = spill != 0 ? negative : rank < $signed({1'b0, LOW ^ FLIP});
      wire above = spill != 0 || rank > $signed({1'b0, HIGH ^ FLIP});

      always @(posedge clk)
        if (ce) begin
          x <= {{(X_W - IN_W) {1'b0}}, code};
          total <= {{(SUM_W - PRODUCT_W) {product[PRODUCT_W-1]}}, product} +
                   {{(SUM_W - OFFSET_W) {offset[OFFSET_W-1]}}, offset};
          y <= below ? LOW : above ? HIGH : wrapped;
        end
      assign m_axis_tdata[n*OUT_W+:OUT_W] = y;
    end
  endgenerate
endmodule

`default_nettype wire
