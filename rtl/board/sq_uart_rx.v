// Receives bytes: 8 bits, lowest first, no parity, one stop bit. `data` is right for the one clock of `valid`.
//
// `line` needs no relation to the clock. A low pulse of under half a bit is ignored.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_uart_rx #(
    parameter integer BIT_TIME = 1024  // see sq_baud
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       line,
    output wire [7:0] data,
    output reg        valid
);
  reg unsettled, level, busy;
  reg [8:0] bits;  // Ones at first. The byte is whole when the start bit reaches the bottom.
  wire tick;

  sq_baud #(.BIT_TIME(BIT_TIME)) baud (.clk(clk), .rst(rst || (level && !busy)), .tick(tick));

  assign data = bits[8:1];

  always @(posedge clk) begin
    {level, unsettled} <= {unsettled, line};
    valid <= busy && tick && !bits[0];
    if (!busy) {busy, bits} <= {!level, 9'h1FF};
    else if (tick && (!bits[0] || &{level, bits})) busy <= 1'b0;
    else if (tick) bits <= {level, bits[8:1]};
    if (rst) {level, unsettled, busy, valid} <= 4'b1100;
  end
endmodule

`default_nettype wire
