// Puts the channels of INPUTS maps one after another, with their codes widened to OUT_W bits.
//
// Input 0 is lowest in each input port, and in each of the lists CHANNELS, WIDTHS and SIGNS. If LANES is all the
// channels, each input gives a whole pixel a beat, and there is no latency. Otherwise every input has LANES lanes,
// they take turns, and the latency is one clock. One beat out a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_concat #(
    parameter integer INPUTS = 2,
    parameter integer LANES  = 1,   // channels a beat out
    parameter integer IN_W   = 7,   // bits of all the inputs' beats together
    parameter integer OUT_W  = 5,   // bits a code out
    parameter [32*INPUTS-1:0] CHANNELS = {32'd2, 32'd3},
    parameter [32*INPUTS-1:0] WIDTHS   = {32'd3, 32'd4},  // bits a code
    parameter [   INPUTS-1:0] SIGNS    = 2'b10  // 1: two's complement
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [       IN_W-1:0] s_axis_tdata,
    input  wire [     INPUTS-1:0] s_axis_tvalid,
    output wire [     INPUTS-1:0] s_axis_tready,
    output wire [LANES*OUT_W-1:0] m_axis_tdata,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready
);
  function integer channels_before(input integer count);
    integer i;
    begin
      channels_before = 0;
      for (i = 0; i < count; i = i + 1) channels_before = channels_before + CHANNELS[32*i+:32];
    end
  endfunction

  localparam WHOLE = LANES == channels_before(INPUTS);
  localparam integer ALL_LANES = WHOLE ? LANES : INPUTS * LANES;

  function integer bits_before(input integer count);
    integer i;
    begin
      bits_before = 0;
      for (i = 0; i < count; i = i + 1)
        bits_before = bits_before + WIDTHS[32*i+:32] * (WHOLE ? CHANNELS[32*i+:32] : LANES);
    end
  endfunction

  wire [ALL_LANES*OUT_W-1:0] widened;

  genvar k, n;
  generate
    if (IN_W != bits_before(INPUTS)) begin : g_bad_width
      sq_error_IN_W_must_be_the_bits_of_all_the_inputs error ();
    end
    for (k = 0; k < INPUTS; k = k + 1) begin : g_input
      localparam integer W = WIDTHS[32*k+:32], OWN_LANES = WHOLE ? CHANNELS[32*k+:32] : LANES;
      localparam integer FIRST_BIT = bits_before(k), FIRST_LANE = WHOLE ? channels_before(k) : k * LANES;
      if (CHANNELS[32*k+:32] % OWN_LANES != 0) begin : g_bad_lanes
        sq_error_LANES_must_divide_each_of_CHANNELS_or_be_their_sum error ();
      end
      for (n = 0; n < OWN_LANES; n = n + 1) begin : g_lane
        wire [W-1:0] code = s_axis_tdata[FIRST_BIT+n*W+:W];
        assign widened[(FIRST_LANE+n)*OUT_W+:OUT_W] = {{(OUT_W - W) {SIGNS[k] && code[W-1]}}, code};
      end
    end

    if (WHOLE) begin : g_together
      wire unused = &{clk, rst};
      assign m_axis_tdata  = widened;
      assign m_axis_tvalid = &s_axis_tvalid;
      assign s_axis_tready = {INPUTS{m_axis_tvalid && m_axis_tready}};
    end else begin : g_in_turn
      wire [$clog2(INPUTS)-1:0] turn;
      wire [INPUTS-1:0] last_beats;
      wire ce, unused_last;
      reg [LANES*OUT_W-1:0] chosen;

      for (k = 0; k < INPUTS; k = k + 1) begin : g_turn
        localparam integer BEATS = CHANNELS[32*k+:32] / LANES;
        wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
        assign s_axis_tready[k] = ce && turn == k;
        sq_counter #(.COUNT(BEATS)) beats (
            .clk(clk), .rst(rst), .ce(s_axis_tvalid[k] && s_axis_tready[k]), .value(unused_beat), .last(last_beats[k])
        );
      end
      sq_counter #(.COUNT(INPUTS)) turns (
          .clk(clk), .rst(rst), .ce(ce && s_axis_tvalid[turn] && last_beats[turn]), .value(turn), .last(unused_last)
      );
      sq_pipeline #(.STAGES(1)) pipeline (
          .clk(clk), .rst(rst), .s_axis_tvalid(s_axis_tvalid[turn]), .ce(ce),
          .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
      );

      wire [LANES*OUT_W-1:0] beats[0:INPUTS-1];
      for (k = 0; k < INPUTS; k = k + 1) begin : g_beat
        assign beats[k] = widened[k*LANES*OUT_W+:LANES*OUT_W];
      end
      always @(posedge clk) if (ce) chosen <= beats[turn];
      assign m_axis_tdata = chosen;
    end
  endgenerate
endmodule

`default_nettype wire
