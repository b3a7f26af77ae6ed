// Sends bytes: 8 bits, lowest first, no parity, one stop bit.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_uart_tx #(
    parameter integer BIT_TIME = 1024  // see sq_baud
) (
    input  wire       clk,
    input  wire       rst,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready,
    output reg        line
);
  reg [8:0] bits;  // still to send, under the stop bit
  reg idle;
  wire tick;

  sq_baud #(.BIT_TIME(BIT_TIME)) baud (.clk(clk), .rst(rst), .tick(tick));

  assign s_axis_tready = tick && idle;

  always @(posedge clk) begin
    idle <= bits == 0;
    if (tick && !idle) {bits, line} <= {1'b0, bits};
    else if (tick && s_axis_tvalid) {bits, line} <= {1'b1, s_axis_tdata, 1'b0};
    if (rst) {bits, line} <= 10'd1;
  end
endmodule

`default_nettype wire
