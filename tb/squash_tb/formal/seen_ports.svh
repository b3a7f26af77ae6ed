// One copy of the module for sq_prove_same, and all that its neighbours can see of it.
wire s_axis_tready, m_axis_tvalid, m_axis_tlast, frame_error;
wire [OUT_W-1:0] m_axis_tdata;
wire [OUT_W+3:0] seen = {
  s_axis_tready && s_axis_tvalid, frame_error, m_axis_tvalid, {m_axis_tlast, m_axis_tdata} & {OUT_W + 1{m_axis_tvalid}}
};

`include "dut.vh"
