// sq_uart_rx gives each byte that sq_uart_tx takes, once, within eleven bits, whatever the bytes and the gaps.
`default_nettype none

module sq_prove_uart #(
    parameter integer BIT_TIME = 256
) (
    input wire       clk,
    input wire [7:0] offered,
    input wire       offers
);
  reg started = 1'b0;
  reg [1:0] travelling = 0;  // The next byte may start before this one is out.
  reg [7:0] newest = 0, older = 0, waited = 0;
  wire [7:0] data;
  wire line, ready, valid;
  wire takes = offers && ready;

  sq_uart_tx #(BIT_TIME) sender (clk, !started, offered, offers, ready, line);
  sq_uart_rx #(BIT_TIME) receiver (clk, !started, line, data, valid);

  always @(posedge clk) begin
    started <= 1'b1;
    if (started) travelling <= travelling + takes - valid;
    if (started && takes) {older, newest} <= {newest, offered};
    waited <= travelling == 0 || valid ? 0 : waited + 1;
  end

  always @*
    if (started) begin
      nothing_is_invented : assert (!valid || travelling != 0);
      byte_is_right : assert (!valid || data == (travelling == 1 ? newest : older));
      nothing_is_lost : assert (waited <= 11 * BIT_TIME / 64);

      bytes_follow_at_once : cover (valid && travelling == 2);
    end
endmodule

`default_nettype wire
