// Gives every beat to each of OUTPUTS streams, which share m_axis_tdata. Bit n of tvalid and tready is stream n's.
//
// Each stream takes the beat in its own time, and the next beat is offered once all have. No latency; one beat a
// clock. No tvalid depends on a tready, so the streams may meet again.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_fork #(
    parameter integer WIDTH   = 8,  // bits a beat
    parameter integer OUTPUTS = 2
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [  WIDTH-1:0] s_axis_tdata,
    input  wire               s_axis_tvalid,
    output wire               s_axis_tready,
    output wire [  WIDTH-1:0] m_axis_tdata,
    output wire [OUTPUTS-1:0] m_axis_tvalid,
    input  wire [OUTPUTS-1:0] m_axis_tready
);
  generate
    if (OUTPUTS < 1) begin : g_bad_outputs
      sq_error_OUTPUTS_must_be_at_least_1 error ();
    end
  endgenerate

  reg [OUTPUTS-1:0] taken;

  assign m_axis_tdata  = s_axis_tdata;
  assign m_axis_tvalid = {OUTPUTS{s_axis_tvalid}} & ~taken;
  assign s_axis_tready = &(taken | m_axis_tready);

  always @(posedge clk)
    if (rst || (s_axis_tvalid && s_axis_tready)) taken <= 0;
    else taken <= taken | (m_axis_tvalid & m_axis_tready);
endmodule

`default_nettype wire
