// Prepares a stream for a DMA engine: widens each lane to LANE_W bits, and sets tlast every BEATS beats.
//
// Latency one clock; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_frame_out #(
    parameter integer LANES     = 2,  // codes a beat
    parameter integer IN_W      = 4,  // bits a code
    parameter integer IN_SIGNED = 1,  // 1: two's complement
    parameter integer LANE_W    = 8,  // bits a lane out; at least IN_W
    parameter integer BEATS     = 12  // beats a frame
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire [  LANES*IN_W-1:0] s_axis_tdata,
    input  wire                    s_axis_tvalid,
    output wire                    s_axis_tready,
    output wire [LANES*LANE_W-1:0] m_axis_tdata,
    output wire                    m_axis_tvalid,
    input  wire                    m_axis_tready,
    output wire                    m_axis_tlast
);
  wire [LANES*IN_W-1:0] codes;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;

  sq_register_slice #(.WIDTH(LANES * IN_W)) slice (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .m_axis_tdata(codes), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
  sq_counter #(.COUNT(BEATS)) beats (
      .clk(clk), .rst(rst), .ce(m_axis_tvalid && m_axis_tready), .value(unused_beat), .last(m_axis_tlast)
  );

  genvar n;
  generate
    if (LANE_W < IN_W) begin : g_bad_lane
      sq_error_LANE_W_must_be_at_least_IN_W error ();
    end else begin : g_lanes
      for (n = 0; n < LANES; n = n + 1) begin : g_lane
        wire [IN_W-1:0] code = codes[n*IN_W+:IN_W];
        assign m_axis_tdata[n*LANE_W+:LANE_W] = {{(LANE_W - IN_W) {IN_SIGNED != 0 && code[IN_W-1]}}, code};
      end
    end
  endgenerate
endmodule

`default_nettype wire
