// Adds up the STEPS parts of LANES sums, and streams the sums out, OUT_LANES a beat, each plus its offset.
//
// Passes of LANES sums cover the OUTPUTS of a pixel, and the last pass's surplus is dropped. Sums that do not fill
// a beat wait for the next pass's. The parts cannot be stalled. Instead `finishing` claims a place for a pass's
// sums, NOTICE clocks before its last part, and only while `may_finish` says that there is one.
//
// Latency: 3 clocks from the last part to the first beat, or 4 through the FIFO. Rate: a part a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_accumulators #(
    parameter integer OUTPUTS   = 3,  // sums a pixel
    parameter integer LANES     = 2,  // sums a pass
    parameter integer OUT_LANES = 1,  // sums a beat; divides OUTPUTS, and is at most LANES
    parameter integer SUM_W     = 8,  // bits a part and a sum, which wraps
    parameter integer STEPS     = 2,  // parts a sum; at least LANES / OUT_LANES
    parameter integer NOTICE    = 5,
    parameter [63:0] OFFSETS_ROM = 0,  // a generated table in place of OFFSETS: see sq_rom
    parameter [(OFFSETS_ROM != 0 ? 1 : OUTPUTS * SUM_W)-1:0] OFFSETS = 0  // output 0 lowest
) (
    input  wire                       clk,
    input  wire                       rst,
    output wire                       may_finish,
    input  wire                       finishing,
    input  wire [    LANES*SUM_W-1:0] parts,
    input  wire                       parts_valid,
    input  wire                       last_coming,  // the next clock has a sum's last part
    output wire [OUT_LANES*SUM_W-1:0] m_axis_tdata,
    output wire                       m_axis_tvalid,
    input  wire                       m_axis_tready
);
  function integer common_factor(input integer a, input integer b);
    integer factor;
    begin
      common_factor = 1;
      for (factor = 2; factor <= b; factor = factor + 1) if (a % factor == 0 && b % factor == 0) common_factor = factor;
    end
  endfunction

  localparam integer BURST = (LANES - 1) / OUT_LANES + 1, BEATS = OUTPUTS / OUT_LANES, BEAT_W = OUT_LANES * SUM_W;
  localparam integer BURST_W = BURST > 1 ? $clog2(BURST) : 1;
  // The sums that wait are a multiple of GRAIN, so a pass has so many STARTS within a beat.
  localparam integer GRAIN = common_factor(LANES, OUT_LANES), STARTS = OUT_LANES / GRAIN;
  // One place is enough if single sums can leave before the next claim. Otherwise a FIFO covers the clocks from
  // a claim to its first beat, and one more pass, for a reader that takes all that time over it.
  localparam integer PLACES = OUT_LANES == 1 && STEPS > NOTICE + BURST + 1 ? 1 : (NOTICE + 4 + STEPS) / STEPS + 1;
  localparam integer PLACE_W = $clog2(PLACES + 1);

  generate
    if (OUT_LANES < 1 || OUT_LANES > LANES || OUTPUTS % OUT_LANES != 0) begin : g_bad_out_lanes
      sq_error_OUT_LANES_must_divide_OUTPUTS_and_not_exceed_LANES error ();
    end else if (BURST > STEPS) begin : g_bad_burst
      sq_error_OUT_LANES_must_carry_a_pass_within_its_STEPS error ();
    end
  endgenerate

  reg parts_last, clear;  // `clear` reaches every sum, so it has a register of its own
  always @(posedge clk) {parts_last, clear} <= rst ? 2'b01 : {2{last_coming}};

  wire [LANES*SUM_W-1:0] sums;
  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      reg [SUM_W-1:0] so_far;
      assign sums[n*SUM_W+:SUM_W] = parts[n*SUM_W+:SUM_W] + (STEPS > 1 ? so_far : 0);
      always @(posedge clk)
        if (clear) so_far <= 0;
        else if (parts_valid) so_far <= sums[n*SUM_W+:SUM_W];
    end
  endgenerate

  // Finished sums move down a shift register.
  reg [(LANES+OUT_LANES-GRAIN)*SUM_W-1:0] held;
  reg holding, valid, last;
  reg [BEAT_W-1:0] lowest;
  wire [BEAT_W-1:0] offsets, results;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  wire [BURST_W-1:0] in_burst;
  wire [STARTS-1:0] start;  // of the next pass, one-hot
  wire ce, freed, last_of_pixel, last_of_burst, ends_short;
  wire leaving = ce && holding, ends_early = last_of_pixel || ends_short, pass_ends = ends_early || last_of_burst;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(leaving), .value(beat), .last(last_of_pixel));
  sq_counter #(.COUNT(BURST)) burst (
      .clk(clk), .rst(rst || (leaving && ends_early)), .ce(leaving), .value(in_burst), .last(last_of_burst)
  );
  sq_rom #(.WIDTH(BEAT_W), .DEPTH(BEATS), .ROM(OFFSETS_ROM), .CONTENTS(OFFSETS)) offset_table (
      .clk(clk), .ce(ce), .address(beat), .word(offsets)
  );

  generate
    if (STARTS == 1) begin : g_whole_beats
      wire unused = &in_burst;
      assign {start, ends_short} = 2'b10;
    end else begin : g_part_beats
      localparam integer PASSES = (OUTPUTS - 1) / LANES + 1, OVER = LANES % OUT_LANES / GRAIN, SHORT_END = BURST - 2;
      wire [(PASSES > 1 ? $clog2(PASSES) : 1)-1:0] unused_pass;
      wire last_pass;
      reg [STARTS-1:0] start_q;
      reg fills;  // whether the pass that is leaving fills the last beat of its burst
      sq_counter #(.COUNT(PASSES)) passes (.clk(clk), .rst(rst), .ce(parts_last), .value(unused_pass), .last(last_pass));
      always @(posedge clk) begin
        if (parts_last) {fills, start_q} <= {|start[STARTS-1-:OVER], start[STARTS-OVER-1:0], start[STARTS-1-:OVER]};
        if (rst || (parts_last && last_pass)) start_q <= 1;
      end
      assign {start, ends_short} = {start_q, !fills && in_burst == SHORT_END[BURST_W-1:0]};
    end
  endgenerate

  integer s;
  reg [PLACE_W-1:0] places;
  reg spare;
  assign may_finish = spare;

  always @(posedge clk) begin
    if (ce) {lowest, valid, last} <= {held[BEAT_W-1:0], holding, pass_ends};
    if (STARTS == 1 ? ce : leaving) held <= held >> BEAT_W;
    for (s = 0; s < STARTS; s = s + 1) if (parts_last && start[s]) held[s*GRAIN*SUM_W+:LANES*SUM_W] <= sums;
    holding <= parts_last || (holding && !(ce && pass_ends));
    if (finishing != freed) {places, spare} <= {freed ? places + 1'b1 : places - 1'b1, freed || places != 1};
    if (rst) {holding, valid, spare, places} <= {3'b001, PLACES[PLACE_W-1:0]};
  end

  generate
    for (n = 0; n < OUT_LANES; n = n + 1) begin : g_result
      assign results[n*SUM_W+:SUM_W] = lowest[n*SUM_W+:SUM_W] + offsets[n*SUM_W+:SUM_W];
    end

    if (PLACES == 1) begin : g_direct
      wire unused = last;
      assign freed = leaving && pass_ends;
      sq_register_slice #(.WIDTH(BEAT_W)) slice (
          .clk(clk), .rst(rst),
          .s_axis_tdata(results), .s_axis_tvalid(valid), .s_axis_tready(ce),
          .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
      );
    end else begin : g_queued
      wire unused_room, last_out;
      reg taken;
      always @(posedge clk) taken <= m_axis_tvalid && m_axis_tready && last_out && !rst;
      assign {ce, freed} = {1'b1, taken};
      sq_fifo #(.WIDTH(BEAT_W + 1), .DEPTH(PLACES * BURST)) fifo (
          .clk(clk), .rst(rst),
          .s_axis_tdata({last, results}), .s_axis_tvalid(valid), .s_axis_tready(unused_room),
          .m_axis_tdata({last_out, m_axis_tdata}), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
      );
    end
  endgenerate
endmodule

`default_nettype wire
