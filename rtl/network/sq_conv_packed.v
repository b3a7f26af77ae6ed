// A convolution or dense layer with weights and rows in RAM, whose products share DSP blocks or take few LUTs.
//
// Each clock multiplies TAPS x IN_LANES codes by the weights of LANES outputs. A pass over a window gives those
// outputs' exact two's-complement sums, which leave OUT_LANES a beat while the next pass is made. The last pass
// may have lanes to spare, unless there are several groups.
//
// A beat may hold several whole groups, as in a depthwise layer. Then LANES is all their outputs.
//
// WEIGHTS is ordered, slowest first, by pass, kernel row, step along it, input beat, lane, tap and input lane.
// The products leave a constant in each output's sum, which OFFSETS cancels. squash_model.engine.products gives both.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_conv_packed #(
    parameter integer ROWS             = 6,   // of the input
    parameter integer COLUMNS          = 6,   // of the input
    parameter integer CHANNELS         = 2,   // of the input
    parameter integer OUTPUTS          = 3,   // channels out
    parameter integer GROUPS           = 1,   // runs of channels, each with its own run of outputs
    parameter integer KERNEL_ROWS      = 3,
    parameter integer KERNEL_COLUMNS   = 3,
    parameter integer STRIDE_ROWS      = 1,
    parameter integer STRIDE_COLUMNS   = 1,
    parameter integer DILATION_ROWS    = 1,
    parameter integer DILATION_COLUMNS = 1,
    parameter integer PAD_TOP          = 1,   // each pad is smaller than the window
    parameter integer PAD_LEFT         = 1,
    parameter integer PAD_BOTTOM       = 1,
    parameter integer PAD_RIGHT        = 1,
    parameter integer IN_LANES         = 2,   // channels a beat in; divides CHANNELS
    parameter integer TAPS             = 1,   // kernel columns at once; divides KERNEL_COLUMNS
    parameter integer LANES            = 3,   // outputs at once
    parameter integer OUT_LANES        = 1,   // channels a beat out; divides OUTPUTS, and is at most LANES
    parameter integer DSP_LANES        = 2,   // the first so many lanes are written for DSP blocks; the rest are LUTs
    parameter integer PACK             = 2,   // see sq_dsp_products
    parameter integer CHAIN            = 1,   // likewise
    parameter integer LEAD             = 0,   // likewise
    parameter integer PAIRED           = 0,   // 1: sq_paired_products instead, for an even number of codes a lane
    parameter integer IN_W             = 8,   // bits a code
    parameter integer IN_SIGNED        = 0,   // 1: two's complement
    parameter integer WEIGHT_W         = 4,   // bits a weight, two's complement
    parameter integer SUM_W            = 16,  // bits a sum; enough for every input
    parameter integer RAM_ROWS         = 2 * KERNEL_ROWS * DILATION_ROWS,  // input rows kept
    parameter         WEIGHT_STYLE     = "auto",  // or "block", to keep even a shallow table of weights in block RAM
    // What padding reads as, channel 0 lowest, if there is any.
    parameter [(PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0 ? CHANNELS * IN_W : 1)-1:0] PAD_VALUE = 0,
    parameter [63:0] WEIGHTS_ROM = 0,  // a generated table in place of WEIGHTS: see sq_rom
    parameter [63:0] OFFSETS_ROM = 0,  // likewise
    parameter [(WEIGHTS_ROM != 0 ? 1 : (OUTPUTS + LANES - 1) / LANES * LANES * KERNEL_ROWS * KERNEL_COLUMNS *
                CHANNELS / GROUPS * WEIGHT_W)-1:0] WEIGHTS = 0,
    parameter [(OFFSETS_ROM != 0 ? 1 : OUTPUTS * SUM_W)-1:0] OFFSETS = 0  // output 0 lowest
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire [  IN_LANES*IN_W-1:0] s_axis_tdata,
    input  wire                       s_axis_tvalid,
    output wire                       s_axis_tready,
    output wire [OUT_LANES*SUM_W-1:0] m_axis_tdata,
    output wire                       m_axis_tvalid,
    input  wire                       m_axis_tready
);
  // A bank is the lanes that share their inputs.
  localparam integer GROUP_CHANNELS = CHANNELS / GROUPS, TAP_CODES = IN_LANES < GROUP_CHANNELS ? IN_LANES : GROUP_CHANNELS;
  localparam integer BANKS = IN_LANES / TAP_CODES, BANK_LANES = LANES / BANKS;
  localparam integer INPUTS = TAPS * TAP_CODES, LANE_BITS = INPUTS * WEIGHT_W;
  localparam integer PASSES = (OUTPUTS + LANES - 1) / LANES, BEATS = GROUP_CHANNELS / TAP_CODES;
  localparam integer STEPS = KERNEL_ROWS * KERNEL_COLUMNS / TAPS * BEATS, WORDS = PASSES * STEPS;
  localparam integer DSP_CLOCKS =
      DSP_LANES == 0 ? 0 : PAIRED != 0 ? 3 + $clog2(INPUTS) : LEAD + 1 + CHAIN + $clog2((INPUTS + CHAIN - 1) / CHAIN);
  localparam integer LUT_CLOCKS = DSP_LANES < LANES ? 1 + (WEIGHT_W + 1) / 2 + $clog2((INPUTS + 1) / 2) : 0;
  localparam integer CLOCKS = DSP_CLOCKS > LUT_CLOCKS ? DSP_CLOCKS : LUT_CLOCKS;
  localparam [IN_W-1:0] SIGN = ~({IN_W{1'b1}} >> 1);

  generate
    if (CHANNELS % GROUPS != 0 || OUTPUTS % GROUPS != 0) begin : g_bad_groups
      sq_error_GROUPS_must_divide_CHANNELS_and_OUTPUTS error ();
    end else if (CHANNELS % IN_LANES != 0 || IN_LANES % TAP_CODES != 0 || GROUP_CHANNELS % TAP_CODES != 0) begin : g_bad_in_lanes
      sq_error_IN_LANES_must_divide_CHANNELS_and_not_straddle_groups error ();
    end else if (BANKS > 1 ? LANES * GROUPS != BANKS * OUTPUTS : GROUPS > 1 && OUTPUTS / GROUPS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_a_groups_outputs_or_be_all_those_of_a_beat error ();
    end else if (PAIRED != 0 && INPUTS % 2 != 0) begin : g_bad_paired
      sq_error_PAIRED_needs_an_even_number_of_codes_a_lane error ();
    end else if (DSP_LANES < 0 || DSP_LANES > LANES) begin : g_bad_dsp_lanes
      sq_error_DSP_LANES_must_be_0_to_LANES error ();
    end
  endgenerate

  wire [TAPS*IN_LANES*IN_W-1:0] codes;
  wire may_finish, finishing, coming, codes_valid, codes_last, unused_wrap;

  sq_window_ram #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .KERNEL_ROWS(KERNEL_ROWS), .KERNEL_COLUMNS(KERNEL_COLUMNS),
      .STRIDE_ROWS(STRIDE_ROWS), .STRIDE_COLUMNS(STRIDE_COLUMNS),
      .DILATION_ROWS(DILATION_ROWS), .DILATION_COLUMNS(DILATION_COLUMNS),
      .PAD_TOP(PAD_TOP), .PAD_LEFT(PAD_LEFT), .PAD_BOTTOM(PAD_BOTTOM), .PAD_RIGHT(PAD_RIGHT),
      .WIDTH(IN_LANES * IN_W), .BEATS(BEATS), .GROUPS(GROUPS / BANKS), .PASSES(PASSES * BANKS / GROUPS),
      .TAPS(TAPS), .RAM_ROWS(RAM_ROWS), .PAD_VALUE(PAD_VALUE)
  ) window (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .may_finish(may_finish), .finishing(finishing),
      .coming(coming), .word(codes), .word_valid(codes_valid), .word_last(codes_last)
  );

  wire [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] weight_at;
  wire [LANES*LANE_BITS-1:0] read;
  (* keep *) reg [LANES*LANE_BITS-1:0] weights;  // kept out of shift registers, which would take a LUT a bit

  sq_counter #(.COUNT(WORDS)) words (.clk(clk), .rst(rst), .ce(coming), .value(weight_at), .last(unused_wrap));
  sq_rom #(
      .WIDTH(LANES * LANE_BITS), .DEPTH(WORDS), .ROM(WEIGHTS_ROM), .CONTENTS(WEIGHTS), .STYLE(WEIGHT_STYLE)
  ) rom (.clk(clk), .ce(1'b1), .address(weight_at), .word(read));

  reg [CLOCKS-1:0] valid;
  reg [CLOCKS-2:0] last_q;
  wire [CLOCKS-1:0] last = {last_q, codes_valid && codes_last};
  always @(posedge clk) begin
    weights <= read;
    valid <= rst ? 0 : {valid[CLOCKS-2:0], codes_valid};
    last_q <= rst ? 0 : last[CLOCKS-2:0];
  end

  wire [LANES*SUM_W-1:0] parts;

  genvar bank, tap;
  generate
    for (bank = 0; bank < BANKS; bank = bank + 1) begin : g_bank
      localparam integer FIRST = bank * BANK_LANES, LEFT = DSP_LANES > FIRST ? DSP_LANES - FIRST : 0;
      localparam integer ON_DSPS = LEFT < BANK_LANES ? LEFT : BANK_LANES, IN_LUTS = BANK_LANES - ON_DSPS;
      wire [INPUTS*IN_W-1:0] x;
      for (tap = 0; tap < TAPS; tap = tap + 1) begin : g_tap
        assign x[tap*TAP_CODES*IN_W+:TAP_CODES*IN_W] = codes[(tap*IN_LANES+bank*TAP_CODES)*IN_W+:TAP_CODES*IN_W];
      end

      // Inverting a code's top bit makes it signed or unsigned, and adds a constant.
      if (ON_DSPS > 0) begin : g_dsps
        wire [ON_DSPS*SUM_W-1:0] sums;
        wire [INPUTS*IN_W-1:0] signed_x = IN_SIGNED != 0 ? x : x ^ {INPUTS{SIGN}};
        wire [ON_DSPS*LANE_BITS-1:0] own = weights[FIRST*LANE_BITS+:ON_DSPS*LANE_BITS];
        if (PAIRED != 0) begin : g_paired
          sq_paired_products #(
              .PAIRS(INPUTS / 2), .LANES(ON_DSPS), .X_W(IN_W), .WEIGHT_W(WEIGHT_W), .SUM_W(SUM_W)
          ) products (.clk(clk), .x(signed_x), .weights(own), .sums(sums));
        end else begin : g_packed
          sq_dsp_products #(
              .INPUTS(INPUTS), .LANES(ON_DSPS), .PACK(PACK), .CHAIN(CHAIN), .LEAD(LEAD),
              .X_W(IN_W), .WEIGHT_W(WEIGHT_W), .SUM_W(SUM_W)
          ) products (.clk(clk), .x(signed_x), .weights(own), .sums(sums));
        end
        sq_delay #(.WIDTH(ON_DSPS * SUM_W), .CLOCKS(CLOCKS - DSP_CLOCKS)) align (
            .clk(clk), .ce(1'b1), .d(sums), .q(parts[FIRST*SUM_W+:ON_DSPS*SUM_W])
        );
      end
      if (IN_LUTS > 0) begin : g_luts
        wire [IN_LUTS*SUM_W-1:0] sums;
        sq_lut_products #(
            .INPUTS(INPUTS), .LANES(IN_LUTS), .X_W(IN_W), .WEIGHT_W(WEIGHT_W), .SUM_W(SUM_W)
        ) products (
            .clk(clk), .x(IN_SIGNED != 0 ? x ^ {INPUTS{SIGN}} : x),
            .weights(weights[(FIRST+ON_DSPS)*LANE_BITS+:IN_LUTS*LANE_BITS]), .sums(sums)
        );
        sq_delay #(.WIDTH(IN_LUTS * SUM_W), .CLOCKS(CLOCKS - LUT_CLOCKS)) align (
            .clk(clk), .ce(1'b1), .d(sums), .q(parts[(FIRST+ON_DSPS)*SUM_W+:IN_LUTS*SUM_W])
        );
      end
    end
  endgenerate

  sq_accumulators #(
      .OUTPUTS(OUTPUTS), .LANES(LANES), .OUT_LANES(OUT_LANES), .SUM_W(SUM_W), .STEPS(STEPS), .NOTICE(3 + CLOCKS),
      .OFFSETS_ROM(OFFSETS_ROM), .OFFSETS(OFFSETS)
  ) accumulators (
      .clk(clk), .rst(rst), .may_finish(may_finish), .finishing(finishing),
      .parts(parts), .parts_valid(valid[CLOCKS-1]), .last_coming(last[CLOCKS-1]),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
