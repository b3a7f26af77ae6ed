// The number of each pixel's greatest channel, unsigned. A registered tree finds the best of a beat's lanes.
//
// Latency 1 + clog2(LANES) clocks after a pixel's last beat; one beat in a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_argmax #(
    parameter integer CHANNELS  = 6,
    parameter integer LANES     = 3,  // channels a beat; divides CHANNELS
    parameter integer IN_W      = 8,  // bits a code
    parameter integer IN_SIGNED = 1,  // 1: two's complement
    parameter integer LAST      = 0,  // 1: of equal channels the last wins, not the first
    parameter integer OUT_W     = CHANNELS > 1 ? $clog2(CHANNELS) : 1  // leave as it is
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire [LANES*IN_W-1:0] s_axis_tdata,
    input  wire                  s_axis_tvalid,
    output wire                  s_axis_tready,
    output reg  [     OUT_W-1:0] m_axis_tdata,
    output reg                   m_axis_tvalid,
    input  wire                  m_axis_tready
);
  localparam integer BEATS = CHANNELS / LANES, LEVELS = $clog2(LANES);
  localparam [IN_W-1:0] FLIP = IN_SIGNED != 0 ? ~({IN_W{1'b1}} >> 1) : 0;  // makes a code unsigned

  function later_wins(input [IN_W-1:0] earlier, input [IN_W-1:0] later);
    later_wins = LAST != 0 ? later >= earlier : later > earlier;
  endfunction

  wire ce, arrived, last_beat;
  wire free = m_axis_tready || !m_axis_tvalid;
  wire step = arrived && free;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;

  assign s_axis_tready = ce;
  sq_pipeline #(.STAGES(LEVELS)) pipeline (
      .clk(clk), .rst(rst), .s_axis_tvalid(s_axis_tvalid), .ce(ce), .m_axis_tvalid(arrived), .m_axis_tready(free)
  );
  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));

  genvar level, n;
  generate
    if (LANES < 1 || CHANNELS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_CHANNELS error ();
    end

    for (level = 0; level <= LEVELS; level = level + 1) begin : g_level
      for (n = 0; n << level < LANES; n = n + 1) begin : g_node
        wire [IN_W+OUT_W-1:0] best;  // {code, lane}
        if (level == 0) begin : g_lane
          localparam integer LANE = n;
          assign best = {s_axis_tdata[n*IN_W+:IN_W] ^ FLIP, LANE[OUT_W-1:0]};
        end else begin : g_match
          localparam integer RIVAL = (2 * n + 1) << (level - 1) < LANES ? 2 * n + 1 : 2 * n;
          wire [IN_W+OUT_W-1:0] earlier = g_level[level-1].g_node[2*n].best;
          wire [IN_W+OUT_W-1:0] later = g_level[level-1].g_node[RIVAL].best;
          reg [IN_W+OUT_W-1:0] winner;
          always @(posedge clk) if (ce) winner <= later_wins(earlier[OUT_W+:IN_W], later[OUT_W+:IN_W]) ? later : earlier;
          assign best = winner;
        end
      end
    end
  endgenerate

  wire [IN_W-1:0] code;
  wire [OUT_W-1:0] lane;
  reg [IN_W-1:0] greatest;
  reg [OUT_W-1:0] first_channel;  // of the beat
  assign {code, lane} = g_level[LEVELS].g_node[0].best;

  always @(posedge clk) begin
    if (step) begin
      if (first_channel == 0 || later_wins(greatest, code)) {greatest, m_axis_tdata} <= {code, first_channel + lane};
      first_channel <= last_beat ? 0 : first_channel + LANES[OUT_W-1:0];
    end
    if (free) m_axis_tvalid <= arrived && last_beat;
    if (rst) {first_channel, m_axis_tvalid} <= 0;
  end
endmodule

`default_nettype wire
