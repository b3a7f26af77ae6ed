// Holds each packet until its last beat is in, and then gives every beat with the packet's sum or maximum.
//
// In: unsigned, in packets of at most LENGTH beats. Out: {the total, the beat}, each less its DROP low bits.
// Latency: the packet's length, and 1. Rate: one beat a clock, in packets of one length.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_reduce #(
    parameter integer SUM     = 1,   // 1 for the sum, 0 for the maximum
    parameter integer WIDTH   = 8,   // bits of a beat
    parameter integer TOTAL_W = 12,  // bits of the total, at least WIDTH
    parameter integer DROP    = 0,   // low bits that only the total needs
    parameter integer LENGTH  = 16   // beats in the longest packet
) (
    input  wire                            clk,
    input  wire                            rst,
    input  wire [               WIDTH-1:0] s_axis_tdata,
    input  wire                            s_axis_tvalid,
    output wire                            s_axis_tready,
    input  wire                            s_axis_tlast,
    output wire [TOTAL_W+WIDTH-2*DROP-1:0] m_axis_tdata,
    output wire                            m_axis_tvalid,
    input  wire                            m_axis_tready,
    output wire                            m_axis_tlast
);

  wire beat_room, beat_valid, total_room, total_valid;
  wire [TOTAL_W-1:0] value = {{(TOTAL_W - WIDTH) {1'b0}}, s_axis_tdata};
  reg [TOTAL_W-1:0] total;
  reg first, complete;  // the next beat starts a packet; `total` is a whole packet's, and waits to be queued

  wire free = !complete || total_room;
  wire taken = s_axis_tvalid && s_axis_tready;

  assign s_axis_tready = beat_room && free;
  assign m_axis_tvalid = beat_valid && total_valid;

  always @(posedge clk) begin
    if (taken) begin
      total <= first ? value : SUM != 0 ? total + value : value > total ? value : total;
      first <= s_axis_tlast;
    end
    if (free) complete <= taken && s_axis_tlast;
    if (rst) {first, complete} <= 2'b10;
  end

  sq_fifo #(
      .WIDTH(WIDTH - DROP + 1),
      .DEPTH(LENGTH + 2)
  ) beats (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tdata ({s_axis_tlast, s_axis_tdata[WIDTH-1:DROP]}),
      .s_axis_tvalid(s_axis_tvalid && free),
      .s_axis_tready(beat_room),
      .m_axis_tdata ({m_axis_tlast, m_axis_tdata[WIDTH-DROP-1:0]}),
      .m_axis_tvalid(beat_valid),
      .m_axis_tready(m_axis_tready && total_valid)
  );

  sq_register_slice #(
      .WIDTH(TOTAL_W - DROP)
  ) totals (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tdata (total[TOTAL_W-1:DROP]),
      .s_axis_tvalid(complete),
      .s_axis_tready(total_room),
      .m_axis_tdata (m_axis_tdata[WIDTH-DROP+:TOTAL_W-DROP]),
      .m_axis_tvalid(total_valid),
      .m_axis_tready(m_axis_tready && beat_valid && m_axis_tlast)
  );

endmodule

`default_nettype wire
