// Puts a packet on a serial line, in sq_packet_rx's framing, with a flag at each end.
//
// `start` begins one, while `busy` is low. It takes a byte whenever the line has room, and the packet ends at the
// first such moment at which `more` is low.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_packet_tx #(
    parameter integer BIT_TIME = 1024  // see sq_baud
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       start,
    output wire       busy,
    input  wire [7:0] data,
    input  wire       more,
    output reg        taken,  // one clock after `data` was
    output wire       line
);
  localparam [7:0] FLAG = 8'h7E, ESCAPE = 8'h7D;
  // The checksum's first byte ends BODY, and the steps from there to CLOSE send its others.
  localparam [2:0] IDLE = 0, OPEN = 1, BODY = 2, CLOSE = 6;
  reg [2:0] step;
  reg [7:0] held;
  reg full, loaded, is_flag, special, escaped;
  wire [31:0] remainder;
  wire unused = &remainder[31:8];
  wire sent;

  wire loads = busy && !full && !loaded;
  wire in_body = step == BODY && more;
  wire escaping = special && !escaped;
  assign busy = step != IDLE;

  sq_crc32 crc (
      .clk(clk), .rst(is_flag), .data(taken ? held : ~held), .valid(loaded), .remainder(remainder)
  );
  sq_uart_tx #(.BIT_TIME(BIT_TIME)) uart (
      .clk(clk), .rst(rst),
      .s_axis_tdata(is_flag ? FLAG : escaping ? ESCAPE : held ^ {2'b00, escaped, 5'b00000}),
      .s_axis_tvalid(full), .s_axis_tready(sent), .line(line)
  );

  always @(posedge clk) begin
    {loaded, taken} <= {loads, loads && in_body};
    if (start) step <= OPEN;
    if (loads) begin
      held <= in_body ? data : ~remainder[7:0];
      is_flag <= step == OPEN || step == CLOSE;
      if (!in_body) step <= step == CLOSE ? IDLE : step + 3'd1;
    end
    if (loaded) {full, special, escaped} <= {1'b1, !is_flag && (held == FLAG || held == ESCAPE), 1'b0};
    else if (sent && full) {full, escaped} <= {escaping, 1'b1};
    if (rst) {step, full, loaded, taken} <= {IDLE, 3'b000};
  end
endmodule

`default_nettype wire
