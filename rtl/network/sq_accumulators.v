// Adds up the STEPS parts of LANES sums, and streams the sums out, OUT_LANES a beat, each plus its offset.
//
// Passes of LANES sums cover the OUTPUTS of a pixel, and the last pass's surplus is dropped. The parts cannot be
// stalled. Instead `finishing` claims a place for a pass's sums, NOTICE clocks before its last part, and only
// while `may_finish` says that there is one.
//
// Latency: 3 clocks from the last part to the first beat, or 4 through the FIFO. Rate: a part a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_accumulators #(
    parameter integer OUTPUTS   = 3,  // sums a pixel
    parameter integer LANES     = 2,  // sums a pass
    parameter integer OUT_LANES = 1,  // sums a beat; divides LANES and OUTPUTS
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
    input  wire                       parts_last,  // only with parts_valid
    output wire [OUT_LANES*SUM_W-1:0] m_axis_tdata,
    output wire                       m_axis_tvalid,
    input  wire                       m_axis_tready
);
  localparam integer BURST = LANES / OUT_LANES, BEATS = OUTPUTS / OUT_LANES, BEAT_W = OUT_LANES * SUM_W;
  // One place is enough if single sums can leave before the next claim. Otherwise a FIFO covers the clocks from
  // a claim to its first beat, and one more pass, for a reader that takes all that time over it.
  localparam integer PLACES = OUT_LANES == 1 && STEPS > NOTICE + BURST + 1 ? 1 : (NOTICE + 4 + STEPS) / STEPS + 1;
  localparam integer PLACE_W = $clog2(PLACES + 1);

  generate
    if (OUT_LANES < 1 || LANES % OUT_LANES != 0 || OUTPUTS % OUT_LANES != 0) begin : g_bad_out_lanes
      sq_error_OUT_LANES_must_divide_LANES_and_OUTPUTS error ();
    end else if (BURST > STEPS) begin : g_bad_burst
      sq_error_OUT_LANES_must_carry_a_pass_within_its_STEPS error ();
    end
  endgenerate

  wire [LANES*SUM_W-1:0] sums;
  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      reg [SUM_W-1:0] so_far;
      assign sums[n*SUM_W+:SUM_W] = parts[n*SUM_W+:SUM_W] + (STEPS > 1 ? so_far : 0);
      always @(posedge clk)
        if (rst || parts_last) so_far <= 0;
        else if (parts_valid) so_far <= sums[n*SUM_W+:SUM_W];
    end
  endgenerate

  // Finished sums move down a shift register.
  reg [LANES*SUM_W-1:0] held;
  reg holding, valid, last;
  reg [BEAT_W-1:0] lowest;
  wire [BEAT_W-1:0] offsets, results;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  wire [(BURST > 1 ? $clog2(BURST) : 1)-1:0] unused_in_burst;
  wire ce, freed, last_of_pixel, last_of_burst;
  wire leaving = ce && holding, pass_ends = last_of_pixel || last_of_burst;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(leaving), .value(beat), .last(last_of_pixel));
  sq_counter #(.COUNT(BURST)) burst (
      .clk(clk), .rst(rst || (leaving && last_of_pixel)), .ce(leaving), .value(unused_in_burst), .last(last_of_burst)
  );
  sq_rom #(.WIDTH(BEAT_W), .DEPTH(BEATS), .ROM(OFFSETS_ROM), .CONTENTS(OFFSETS)) offset_table (
      .clk(clk), .ce(ce), .address(beat), .word(offsets)
  );

  reg [PLACE_W-1:0] places;
  reg spare;
  assign may_finish = spare;

  always @(posedge clk) begin
    if (ce) {held, lowest, valid, last} <= {held >> BEAT_W, held[BEAT_W-1:0], holding, pass_ends};
    if (parts_last) held <= sums;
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
