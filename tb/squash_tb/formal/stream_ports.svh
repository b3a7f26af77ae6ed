// The module under proof, between a free source and the rules. Needs IN_W, OUT_W, PATIENCE and VALUES.
// The including module drives `next` and `owed`.
wire rst, s_axis_tvalid, s_axis_tready, s_axis_tlast, m_axis_tvalid, m_axis_tready, m_axis_tlast;
wire frame_error, owed;
wire [IN_W-1:0] s_axis_tdata;
wire [OUT_W-1:0] m_axis_tdata;
wire [IN_W:0] next;
wire [OUT_W:0] out_beat = {m_axis_tlast, VALUES != 0 ? m_axis_tdata : {OUT_W{1'b0}}};
wire takes = s_axis_tvalid && s_axis_tready;
wire gives = m_axis_tvalid && m_axis_tready;

`include "dut.vh"

sq_free_source #(IN_W + 1) source (
    clk, next, rst, {s_axis_tlast, s_axis_tdata}, s_axis_tvalid, s_axis_tready, m_axis_tready
);
sq_stream_rules #(OUT_W + 1, PATIENCE) rules (
    clk, rst, s_axis_tvalid, s_axis_tready, out_beat, m_axis_tvalid, m_axis_tready, owed
);
