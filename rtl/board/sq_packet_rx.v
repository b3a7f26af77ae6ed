// Takes packets off a serial line, in the framing of RFC 1662 with a 32-bit checksum.
//
// The byte 7E ends a packet, and 7D stands before a byte whose bit 5 is inverted. Each byte of a packet, its four
// of checksum too, comes with one clock of `valid`. Then comes one clock of `ended`, on which `good` is the verdict.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_packet_rx #(
    parameter integer BIT_TIME = 1024  // see sq_baud
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       line,
    output reg  [7:0] data,
    output reg        valid,
    output reg        ended,
    output reg        good
);
  localparam [7:0] FLAG = 8'h7E, ESCAPE = 8'h7D;
  localparam [31:0] RESIDUE = 32'hDEBB20E3;  // of any message followed by its checksum
  wire [7:0] received;
  wire [31:0] remainder;
  wire arrives;
  reg escaped;

  sq_uart_rx #(.BIT_TIME(BIT_TIME)) uart (.clk(clk), .rst(rst), .line(line), .data(received), .valid(arrives));
  sq_crc32 crc (.clk(clk), .rst(rst || ended), .data(data), .valid(valid), .remainder(remainder));

  always @(posedge clk) begin
    data  <= received ^ {2'b00, escaped, 5'b00000};
    valid <= arrives && received != FLAG && received != ESCAPE;
    ended <= arrives && received == FLAG;
    good  <= remainder == RESIDUE;
    if (arrives) escaped <= received == ESCAPE;
    if (rst) {valid, ended, escaped} <= 3'b000;
  end
endmodule

`default_nettype wire
