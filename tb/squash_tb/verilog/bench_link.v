// Each beat is one event at sq_link's ports, {action, byte}. Once the link has settled, all that it shows comes out.
`default_nettype none

module bench_link #(
    parameter integer ADDRESS_W = 3,
    parameter [55:0] IDENTITY = 0
) (
    input  wire clk, rst,
    input  wire [10:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [20:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  // verilator coverage_off
  localparam [2:0] BYTE = 0, END = 1, TAKE = 2, FINISH = 3, GIVE = 4, PULL = 5, RESET = 6;
  reg [6:0] phase;  // one-hot, or zero between beats
  reg [2:0] action;
  reg [7:0] value;
  reg [20:0] seen;
  reg busy, started, was_reset, done;
  wire [7:0] reply_data, core_data;
  wire reply_start, reply_more, core_rst, core_valid, core_room;
  wire replying = busy && reply_more;

  sq_link #(.ADDRESS_W(ADDRESS_W), .IDENTITY(IDENTITY)) link (
      .clk(clk), .rst(rst || (phase[0] && action == RESET)),
      .request_data(value), .request_valid(phase[0] && action == BYTE),
      .request_ended(phase[0] && action == END), .request_good(value[0]),
      .reply_start(reply_start), .reply_busy(busy), .reply_data(reply_data), .reply_more(reply_more),
      .reply_taken(phase[0] && action == TAKE && replying),
      .core_rst(core_rst),
      .m_axis_tdata(core_data), .m_axis_tvalid(core_valid), .m_axis_tready(|phase[1:0] && action == PULL),
      .s_axis_tdata(value), .s_axis_tvalid(|phase[1:0] && action == GIVE), .s_axis_tready(core_room)
  );

  assign {s_axis_tready, m_axis_tdata, m_axis_tvalid} = {phase == 0 && !done, seen, done};

  always @(posedge clk) begin
    phase <= {phase[5:0], s_axis_tvalid && s_axis_tready};
    if (s_axis_tready) {action, value} <= s_axis_tdata;
    {started, was_reset} <= phase == 0 ? 2'b00 : {started || reply_start, was_reset || core_rst};
    if (reply_start) busy <= 1'b1;
    if (phase[0] && (action == FINISH || action == RESET)) busy <= 1'b0;
    if (phase[6]) begin
      seen <= {started, was_reset, core_room, replying, reply_data & {8{replying}}, core_valid, core_data & {8{core_valid}}};
      done <= 1'b1;
    end
    if (m_axis_tvalid && m_axis_tready) done <= 1'b0;
    if (rst) {phase, busy, done} <= 0;
  end
  // verilator coverage_on
endmodule

`default_nettype wire
