// A convolution or dense layer on TERMS x OUT_LANES multipliers, with weights and rows in RAM.
//
// It gives exact two's-complement sums, OUT_LANES channels a beat. Either the lanes in and out both divide those of
// one group, and TERMS is IN_LANES, or they are the whole of several groups, and TERMS is the channels of a group.
// A beat takes STEPS clocks: the weights of one output, divided by TERMS. See sq_window_ram for any more.
// WEIGHTS is ordered, slowest first, by output beat, kernel row, kernel column, input beat, output lane
// and term, with the first lowest.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_conv_folded #(
    parameter integer ROWS           = 6,   // of the input
    parameter integer COLUMNS        = 6,   // of the input
    parameter integer CHANNELS       = 2,   // of the input
    parameter integer OUTPUTS        = 2,   // channels out
    parameter integer KERNEL_ROWS    = 3,
    parameter integer KERNEL_COLUMNS = 3,
    parameter integer STRIDE_ROWS    = 1,
    parameter integer STRIDE_COLUMNS = 1,
    parameter integer DILATION_ROWS = 1, DILATION_COLUMNS = 1,  // cells between taps
    parameter integer GROUPS         = 1,   // runs of the channels and of the outputs; each sees only its own
    parameter integer PAD_TOP        = 1,   // each pad is smaller than the window
    parameter integer PAD_LEFT       = 1,
    parameter integer PAD_BOTTOM     = 1,
    parameter integer PAD_RIGHT      = 1,
    parameter integer IN_LANES       = 2,   // channels a beat in; divides CHANNELS
    parameter integer OUT_LANES      = 1,   // channels a beat out; divides OUTPUTS
    parameter integer IN_W           = 8,   // bits a code
    parameter integer IN_SIGNED      = 0,   // 1: two's complement
    parameter integer WEIGHT_W       = 4,   // bits a weight, two's complement
    parameter integer SUM_W          = 16,  // bits a sum; enough for every input
    parameter integer RAM_ROWS       = 2 * KERNEL_ROWS,  // input rows kept
    parameter integer DSPS           = IN_LANES * OUT_LANES,  // the most multipliers written for DSP blocks; the rest are LUTs
    parameter         WEIGHT_STYLE   = "auto",  // or "block", to keep even a shallow table of weights in block RAM
    // What padding reads as, channel 0 lowest, if there is any.
    parameter [(PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0 ? CHANNELS * IN_W : 1)-1:0] PAD_VALUE = 0,
    parameter [63:0] WEIGHTS_ROM = 0,  // a generated table in place of WEIGHTS: see sq_rom
    parameter [(WEIGHTS_ROM == 0 ? OUTPUTS * KERNEL_ROWS * KERNEL_COLUMNS * CHANNELS / GROUPS * WEIGHT_W : 1)-1:0]
        WEIGHTS = 0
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
  localparam integer GROUP_CHANNELS = CHANNELS / GROUPS, GROUP_OUTPUTS = OUTPUTS / GROUPS;
  localparam integer TERMS = IN_LANES < GROUP_CHANNELS ? IN_LANES : GROUP_CHANNELS, ABREAST = IN_LANES / TERMS;
  localparam integer BEATS = GROUP_CHANNELS / TERMS, PASSES = ABREAST * GROUP_OUTPUTS / OUT_LANES;
  localparam integer STEPS = KERNEL_ROWS * KERNEL_COLUMNS * BEATS;
  localparam integer WORDS = OUTPUTS / OUT_LANES * STEPS, LANE_BITS = TERMS * WEIGHT_W;
  localparam integer X_W = IN_SIGNED != 0 ? IN_W : IN_W + 1;
  localparam integer TREE = 3 + $clog2(TERMS);  // clocks in sq_multiply_add
  // Nothing in the arithmetic ever stalls: a sum is only finished once the output FIFO has a place for it.
  // This many places cover the clocks from one being claimed to its being free again.
  localparam integer PLACES = (TREE + 8 + STEPS - 1) / STEPS, PLACE_W = $clog2(PLACES + 1);

  generate
    if (IN_LANES < 1 || CHANNELS % IN_LANES != 0) begin : g_bad_in_lanes
      sq_error_IN_LANES_must_divide_CHANNELS error ();
    end else if (OUT_LANES < 1 || OUTPUTS % OUT_LANES != 0) begin : g_bad_out_lanes
      sq_error_OUT_LANES_must_divide_OUTPUTS error ();
    end else if (GROUPS < 1 || CHANNELS % GROUPS != 0 || OUTPUTS % GROUPS != 0) begin : g_bad_groups
      sq_error_GROUPS_must_divide_CHANNELS_and_OUTPUTS error ();
    end else if (IN_LANES > TERMS ? IN_LANES % TERMS != 0 || OUT_LANES != ABREAST * GROUP_OUTPUTS
                                  : GROUP_CHANNELS % IN_LANES != 0 || GROUP_OUTPUTS % OUT_LANES != 0)
    begin : g_bad_share
      sq_error_LANES_must_divide_a_group_or_be_whole_groups error ();
    end
  endgenerate

  wire [IN_LANES*IN_W-1:0] codes;
  wire finishing, coming, codes_valid, codes_last, unused_wrap, unused_room;
  reg [PLACE_W-1:0] places;

  sq_window_ram #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .KERNEL_ROWS(KERNEL_ROWS), .KERNEL_COLUMNS(KERNEL_COLUMNS),
      .STRIDE_ROWS(STRIDE_ROWS), .STRIDE_COLUMNS(STRIDE_COLUMNS),
      .DILATION_ROWS(DILATION_ROWS), .DILATION_COLUMNS(DILATION_COLUMNS),
      .PAD_TOP(PAD_TOP), .PAD_LEFT(PAD_LEFT), .PAD_BOTTOM(PAD_BOTTOM), .PAD_RIGHT(PAD_RIGHT),
      .WIDTH(IN_LANES * IN_W), .BEATS(BEATS), .GROUPS(GROUPS / ABREAST), .PASSES(PASSES),
      .RAM_ROWS(RAM_ROWS), .PAD_VALUE(PAD_VALUE)
  ) window (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .may_finish(places != 0), .finishing(finishing),
      .coming(coming), .word(codes), .word_valid(codes_valid), .word_last(codes_last)
  );

  wire [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] weight_at;
  wire [OUT_LANES*LANE_BITS-1:0] read;
  reg [OUT_LANES*LANE_BITS-1:0] weights;

  sq_counter #(.COUNT(WORDS)) words (.clk(clk), .rst(rst), .ce(coming), .value(weight_at), .last(unused_wrap));
  sq_rom #(
      .WIDTH(OUT_LANES * LANE_BITS), .DEPTH(WORDS), .ROM(WEIGHTS_ROM), .CONTENTS(WEIGHTS), .STYLE(WEIGHT_STYLE)
  ) rom (.clk(clk), .ce(1'b1), .address(weight_at), .word(read));

  reg [TREE-1:0] valid, last;
  reg starting, finished;
  wire taken = m_axis_tvalid && m_axis_tready;

  always @(posedge clk) begin
    weights <= read;
    valid <= {valid[TREE-2:0], codes_valid};
    last <= {last[TREE-2:0], codes_last};
    if (valid[TREE-1]) starting <= last[TREE-1];
    finished <= valid[TREE-1] && last[TREE-1];
    if (finishing != taken) places <= taken ? places + 1'b1 : places - 1'b1;
    if (rst) {valid, finished, starting, places} <= {{TREE{1'b0}}, 2'b01, PLACES[PLACE_W-1:0]};
  end

  wire [IN_LANES*X_W-1:0] x;
  wire [OUT_LANES*SUM_W-1:0] sums;

  genvar n;
  generate
    for (n = 0; n < IN_LANES; n = n + 1) begin : g_input
      assign x[n*X_W+:X_W] = {{(X_W - IN_W) {1'b0}}, codes[n*IN_W+:IN_W]};
    end
    for (n = 0; n < OUT_LANES; n = n + 1) begin : g_output
      localparam integer SPARE_DSPS = DSPS - n * TERMS, FIRST_LANE = n / GROUP_OUTPUTS * TERMS;
      wire [SUM_W-1:0] part;
      reg  [SUM_W-1:0] sum;
      sq_multiply_add #(
          .TERMS(TERMS), .A_W(X_W), .B_W(WEIGHT_W), .SUM_W(SUM_W),
          .DSPS(SPARE_DSPS < 0 ? 0 : SPARE_DSPS > TERMS ? TERMS : SPARE_DSPS)
      ) products (.clk(clk), .a(x[FIRST_LANE*X_W+:TERMS*X_W]), .b(weights[n*LANE_BITS+:LANE_BITS]), .sum(part));
      always @(posedge clk) if (valid[TREE-1]) sum <= starting ? part : sum + part;
      assign sums[n*SUM_W+:SUM_W] = sum;
    end
  endgenerate

  sq_fifo #(.WIDTH(OUT_LANES * SUM_W), .DEPTH(PLACES)) results (
      .clk(clk), .rst(rst),
      .s_axis_tdata(sums), .s_axis_tvalid(finished), .s_axis_tready(unused_room),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
