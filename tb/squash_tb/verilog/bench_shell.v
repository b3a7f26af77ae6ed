// sq_shell, with a core that echoes, behind a serial adapter of the bench's own at six clocks a bit.
//
// Each beat is {action, byte}. After a flag, the bench listens until the line is quiet. Each beat gives
// {1, the next byte heard}, or zero if there is none.
`default_nettype none

module bench_shell #(
    parameter integer BIT_TIME = 384,
    parameter integer ADDRESS_W = 4,
    parameter [55:0] IDENTITY = 0
) (
    input  wire clk, rst,
    input  wire [9:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [8:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  // verilator coverage_off
  localparam [1:0] SEND = 0, NOTHING = 1, GLITCH = 2, UNLOCK = 3;
  reg [9:0] sending;
  reg [7:0] heard;
  reg [6:0] left;  // clocks of this action
  reg [5:0] hearing;  // clocks into a byte
  reg [2:0] bit_clock;
  reg [8:0] seen;
  reg [1:0] action;
  reg listening, working, done;
  wire [7:0] echo, oldest;
  wire tx, echo_valid, echo_ready, has_heard;
  wire starts = s_axis_tvalid && s_axis_tready;
  wire ends = working && left == 0;
  wire unlocks = working && action == UNLOCK && left == 20;
  wire flag = s_axis_tdata == 10'h07E;

  sq_shell #(.BIT_TIME(BIT_TIME), .WAIT_W(2), .ADDRESS_W(ADDRESS_W), .IDENTITY(IDENTITY)) shell (
      .clk(clk), .locked(!unlocks), .rx(sending[0] && !(working && action == GLITCH && left == 15)), .tx(tx),
      .core_rst(),
      .m_axis_tdata(echo), .m_axis_tvalid(echo_valid), .m_axis_tready(echo_ready),
      .s_axis_tdata(echo), .s_axis_tvalid(echo_valid), .s_axis_tready(echo_ready)
  );
  sq_fifo #(.DEPTH(64)) queue (
      .clk(clk), .rst(rst || unlocks),
      .s_axis_tdata(heard), .s_axis_tvalid(hearing == 57 && tx), .s_axis_tready(),
      .m_axis_tdata(oldest), .m_axis_tvalid(has_heard), .m_axis_tready(ends)
  );

  assign {s_axis_tready, m_axis_tdata, m_axis_tvalid} = {!working && !done, seen, done};

  always @(posedge clk) begin
    bit_clock <= bit_clock == 5 ? 3'd0 : bit_clock + 3'd1;
    if (bit_clock == 5) sending <= {1'b1, sending[9:1]};
    if (working) left <= hearing != 0 ? 7'd20 : left - 7'd1;
    if (hearing != 0 || (listening && !tx)) hearing <= hearing == 57 ? 6'd0 : hearing + 6'd1;
    if (hearing % 6 == 3 && hearing < 57) heard <= {tx, heard[7:1]};
    if (starts) begin
      {working, action, listening, bit_clock} <= {1'b1, s_axis_tdata[9:8], flag, 3'd0};
      left <= flag ? 7'd90 : s_axis_tdata[9:8] == SEND ? 7'd57 : s_axis_tdata[9:8] == NOTHING ? 7'd2 : 7'd20;
      if (s_axis_tdata[9:8] == SEND) sending <= {1'b1, s_axis_tdata[7:0], 1'b0};
    end
    if (ends) {working, listening, done, seen} <= {3'b001, has_heard, oldest & {8{has_heard}}};
    if (m_axis_tvalid && m_axis_tready) done <= 1'b0;
    if (rst) {working, listening, done, hearing, bit_clock, sending} <= {12'd0, 10'h3FF};
  end
  // verilator coverage_on
endmodule

`default_nettype wire
