// Carries a core's two byte streams over packets that may be lost: each byte arrives once, and in order.
//
// The host sends a request, and gets one reply. Each is a header byte and then any bytes of its stream.
//   request  {1, tag[3:0], open, seen, number}
//   reply    {0, tag[3:0], open, opened, expected}    The tag and `open` are the request's.
// `open` resets the core and both streams, and its reply holds IDENTITY. Until then `opened` is low, and the core
// stays in reset. A request's bytes are kept if its number is the `expected` one and the inbox is free; `expected`
// then changes. The host changes `seen` after each reply, and while that stays the same, the same bytes go out again.
// A request that begins during a reply is ignored.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_link #(
    parameter integer ADDRESS_W = 9,  // Each direction has a RAM of 2^ADDRESS_W bytes.
    parameter [55:0] IDENTITY = 56'h0123456789ABCD  // sent lowest byte first
) (
    input  wire       clk,
    input  wire       rst,
    // from sq_packet_rx
    input  wire [7:0] request_data,
    input  wire       request_valid,
    input  wire       request_ended,
    input  wire       request_good,
    // to sq_packet_tx
    output reg        reply_start,
    input  wire       reply_busy,
    output wire [7:0] reply_data,
    output wire       reply_more,
    input  wire       reply_taken,
    // the core's side
    output reg        core_rst,
    output wire [7:0] m_axis_tdata,
    output wire       m_axis_tvalid,
    input  wire       m_axis_tready,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready
);
  reg [3:0] tag;
  reg open, seen, number;
  reg awaiting_header, heard;
  reg opened, expected, last_seen;
  reg [3:0] position;  // in the reply; it stops at 1 unless the identity follows
  wire [7:0] outgoing;
  wire stored, has_outgoing;

  wire header = request_valid && awaiting_header;
  wire keep = reply_start && number == expected && stored;
  wire from_outbox = !open && position != 0;
  wire [63:0] own_bytes = {IDENTITY, 1'b0, tag, open, opened, expected};

  assign reply_data = from_outbox ? outgoing : own_bytes[8*position[2:0]+:8];
  assign reply_more = from_outbox ? has_outgoing : !position[3];

  sq_link_inbox #(.ADDRESS_W(ADDRESS_W)) inbox (
      .clk(clk), .rst(core_rst),
      .begins(header), .data(request_data), .valid(request_valid && !awaiting_header),
      .stored(stored), .keep(keep),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
  sq_link_outbox #(.ADDRESS_W(ADDRESS_W)) outbox (
      .clk(clk), .rst(core_rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .data(outgoing), .more(has_outgoing), .taken(reply_taken && from_outbox),
      .forget(reply_start && seen != last_seen), .rewind(reply_start && seen == last_seen)
  );

  always @(posedge clk) begin
    if (header) {awaiting_header, heard} <= {1'b0, request_data[7] && !reply_busy};
    if (header && !reply_busy) {tag, open, seen, number} <= request_data[6:0];
    if (request_ended) {awaiting_header, heard} <= 2'b10;
    reply_start <= request_ended && request_good && heard;

    if (reply_start) {opened, last_seen, position} <= {opened || open, seen, 4'd0};
    if (reply_taken && !from_outbox) position <= position + 4'd1;
    if (keep) expected <= !expected;
    if (core_rst) expected <= 1'b0;
    core_rst <= rst || !opened || (reply_start && open);
    if (rst) {awaiting_header, heard, reply_start, opened} <= 4'b1000;
  end
endmodule

`default_nettype wire
