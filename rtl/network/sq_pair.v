// Brings the beats of two maps together, for a pipeline of STAGES registers that all advance on `ce`.
//
// s_axis_tdata is {b, a}, and bit 0 of tvalid and tready is a's. A map of one pixel meets every pixel of the other.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pair #(
    parameter integer A_BITS  = 8,  // of a beat
    parameter integer B_BITS  = 8,
    parameter integer BEATS   = 2,  // beats a pixel
    parameter integer A_TIMES = 1,  // how often each pixel is used
    parameter integer B_TIMES = 3,
    parameter integer STAGES  = 1
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire [A_BITS+B_BITS-1:0] s_axis_tdata,
    input  wire [              1:0] s_axis_tvalid,
    output wire [              1:0] s_axis_tready,
    output wire [       A_BITS-1:0] a,
    output wire [       B_BITS-1:0] b,
    output wire                     ce,
    output wire                     m_axis_tvalid,
    input  wire                     m_axis_tready
);
  wire a_valid, b_valid;

  sq_repeat #(.WIDTH(A_BITS), .BEATS(BEATS), .TIMES(A_TIMES)) a_pixels (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata[0+:A_BITS]), .s_axis_tvalid(s_axis_tvalid[0]), .s_axis_tready(s_axis_tready[0]),
      .m_axis_tdata(a), .m_axis_tvalid(a_valid), .m_axis_tready(ce && b_valid)
  );
  sq_repeat #(.WIDTH(B_BITS), .BEATS(BEATS), .TIMES(B_TIMES)) b_pixels (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata[A_BITS+:B_BITS]), .s_axis_tvalid(s_axis_tvalid[1]), .s_axis_tready(s_axis_tready[1]),
      .m_axis_tdata(b), .m_axis_tvalid(b_valid), .m_axis_tready(ce && a_valid)
  );
  sq_pipeline #(.STAGES(STAGES)) pipeline (
      .clk(clk), .rst(rst), .s_axis_tvalid(a_valid && b_valid), .ce(ce),
      .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
