// For modules that give one beat for each beat they take, whatever the data.
//
// Any one beat may be marked as it enters. It must leave after exactly those that were ahead of it, as the
// value that MAPPING holds for it. So no beat is dropped, repeated, reordered or changed.
`default_nettype none

module sq_prove_order #(
    parameter integer IN_W     = 2,   // bits of s_axis_tdata
    parameter integer OUT_W    = 2,   // bits of m_axis_tdata
    parameter integer CAPACITY = 2,   // the most beats that the module holds
    parameter integer PATIENCE = 16,  // see sq_stream_rules
    parameter [(OUT_W+1)*(2<<IN_W)-1:0] MAPPING = 0  // the {tlast, tdata} out for each {tlast, tdata} in
) (
    input wire clk
);
  localparam integer VALUES = 1;

  `include "stream_ports.svh"

  (* anyseq *) wire [IN_W:0] anything;
  (* anyseq *) wire marks;
  reg [$clog2(CAPACITY+2)-1:0] inside_count = 0, ahead = 0;
  reg tracking = 1'b0;
  reg [IN_W:0] marked = 0;
  wire due = tracking && ahead == 0;

  assign next = anything;
  assign owed = inside_count != 0;

  always @(posedge clk) begin
    inside_count <= inside_count + takes - gives;
    if (!tracking) begin
      tracking <= takes && marks;
      marked   <= {s_axis_tlast, s_axis_tdata};
      ahead    <= inside_count - gives;
    end else if (gives) begin
      tracking <= !due;
      ahead    <= ahead - 1;
    end
    if (rst) {inside_count, tracking} <= 0;
  end

  always @*
    if (!rst) begin
      nothing_is_invented : assert (owed || !m_axis_tvalid);
      nothing_overflows : assert (inside_count <= CAPACITY);
      marked_beat_is_right : assert (!(due && m_axis_tvalid) || out_beat == MAPPING[marked*(OUT_W+1)+:OUT_W+1]);

      module_fills : cover (inside_count == CAPACITY);
      marked_beat_leaves : cover (due && gives);
    end
endmodule

`default_nettype wire
