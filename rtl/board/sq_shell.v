// All that stands between a board's serial pins and a core with a byte stream each way: reset, UART and link.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_shell #(
    parameter integer BIT_TIME = 1024,  // see sq_baud
    parameter integer WAIT_W = 10,  // see sq_power_on
    parameter integer ADDRESS_W = 9,  // see sq_link
    parameter [55:0] IDENTITY = 56'h0123456789ABCD  // see sq_link
) (
    input  wire       clk,
    input  wire       locked,
    input  wire       rx,
    output wire       tx,
    output wire       core_rst,
    output wire [7:0] m_axis_tdata,
    output wire       m_axis_tvalid,
    input  wire       m_axis_tready,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready
);
  wire [7:0] request_data, reply_data;
  wire rst, request_valid, request_ended, request_good, reply_start, reply_busy, reply_more, reply_taken;

  sq_power_on #(.WAIT_W(WAIT_W)) power_on (.clk(clk), .locked(locked), .rst(rst));

  sq_packet_rx #(.BIT_TIME(BIT_TIME)) requests (
      .clk(clk), .rst(rst), .line(rx),
      .data(request_data), .valid(request_valid), .ended(request_ended), .good(request_good)
  );
  sq_link #(.ADDRESS_W(ADDRESS_W), .IDENTITY(IDENTITY)) link (
      .clk(clk), .rst(rst),
      .request_data(request_data), .request_valid(request_valid),
      .request_ended(request_ended), .request_good(request_good),
      .reply_start(reply_start), .reply_busy(reply_busy),
      .reply_data(reply_data), .reply_more(reply_more), .reply_taken(reply_taken),
      .core_rst(core_rst),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready)
  );
  sq_packet_tx #(.BIT_TIME(BIT_TIME)) replies (
      .clk(clk), .rst(rst), .start(reply_start), .busy(reply_busy),
      .data(reply_data), .more(reply_more), .taken(reply_taken), .line(tx)
  );
endmodule

`default_nettype wire
