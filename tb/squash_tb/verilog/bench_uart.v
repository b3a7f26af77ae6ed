// sq_uart_tx into sq_uart_rx, a byte at a time.
`default_nettype none

module bench_uart #(
    parameter integer BIT_TIME = 256
) (
    input  wire clk, rst,
    input  wire [7:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [7:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  // verilator coverage_off
  reg [7:0] held;
  reg travelling, done;
  wire [7:0] data;
  wire line, ready, valid;

  sq_uart_tx #(.BIT_TIME(BIT_TIME)) sender (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid && !travelling), .s_axis_tready(ready), .line(line)
  );
  sq_uart_rx #(.BIT_TIME(BIT_TIME)) receiver (.clk(clk), .rst(rst), .line(line), .data(data), .valid(valid));

  assign {s_axis_tready, m_axis_tdata, m_axis_tvalid} = {ready && !travelling, held, done};

  always @(posedge clk) begin
    if (s_axis_tvalid && s_axis_tready) travelling <= 1'b1;
    if (valid) {done, held} <= {1'b1, data};
    if (m_axis_tvalid && m_axis_tready) {travelling, done} <= 2'b00;
    if (rst) {travelling, done} <= 2'b00;
  end
  // verilator coverage_on
endmodule

`default_nettype wire
