// For the control of modules that work on frames.
//
// The source plays the frames in INPUTS round and round, for ever. Under every pattern of stalls and
// resets, the output must be the frames in OUTPUTS, which the model computed, and must keep pace.
`default_nettype none

module sq_prove_sequence #(
    parameter integer IN_W      = 2,   // bits of s_axis_tdata
    parameter integer OUT_W     = 2,   // bits of m_axis_tdata
    parameter integer FRAMES    = 2,   // frames in the tables
    parameter integer IN_BEATS  = 1,   // beats a frame
    parameter integer OUT_BEATS = 1,
    parameter integer PATIENCE  = 16,  // see sq_stream_rules
    parameter integer VALUES    = 1,   // 0: read m_axis_tdata as zero, which leaves only the control
    parameter [(IN_W+1)*FRAMES*IN_BEATS-1:0] INPUTS = 0,  // {tlast, tdata}, the first beat lowest
    parameter [(OUT_W+1)*FRAMES*OUT_BEATS-1:0] OUTPUTS = 0
) (
    input wire clk
);
  localparam integer MOST_FRAMES_INSIDE = 14;

  `include "stream_ports.svh"

  wire [OUT_W:0] expected;
  wire in_ends, out_ends;
  reg signed [4:0] frames_inside = 0;  // -1 where a frame's last beats add nothing to its output

  sq_table_player #(IN_W + 1, FRAMES, IN_BEATS, INPUTS) in_table (clk, rst, takes, next, in_ends);
  sq_table_player #(OUT_W + 1, FRAMES, OUT_BEATS, OUTPUTS) out_table (clk, rst, gives, expected, out_ends);

  // A frame's last outputs may wait for the rest of a following frame that has already begun.
  reg between_frames = 1'b1, gone_round = 1'b0;
  assign owed = frames_inside > 0 && between_frames;

  always @(posedge clk) begin
    frames_inside <= rst ? 0 : frames_inside + in_ends - out_ends;
    between_frames <= rst || (takes ? in_ends : between_frames);
    gone_round <= !rst && (gone_round || out_ends);
  end

  always @*
    if (!rst) begin
      beat_is_right : assert (!m_axis_tvalid || out_beat == expected);
      no_frame_is_repeated : assert (frames_inside >= -1);
      no_frame_is_dropped : assert (frames_inside <= MOST_FRAMES_INSIDE);
      no_false_error : assert (!frame_error);

      second_frame_leaves : cover (gone_round && out_ends);
    end
endmodule

`default_nettype wire
