// Makes anyone's function core a stream for sq_harness: one output for each input. core.vh holds the core.
//
// It resets the core and lets it idle, then drives it in one of three ways, chosen by +mode:
//   FIXED   Each input stays for +hold clocks, and its output is taken +latency clocks after the first.
//   STREAM  The core's own valid and ready, back to back.
//   SINGLE  One input at a time, held until out_valid rises. latency.txt gets each new extreme of that wait.
// tlast marks an output with an X or Z in it. The file `heartbeat` grows for as long as the clock runs.
`default_nettype none

module sq_core_stream #(
    parameter integer IN_W  = 16,  // bits of the core's input
    parameter integer OUT_W = 16   // bits of its output
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [ IN_W-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    output wire [OUT_W-1:0] m_axis_tdata,
    output wire             m_axis_tvalid,
    input  wire             m_axis_tready,
    output wire             m_axis_tlast
);
  localparam integer FIXED = 0, STREAM = 1, SINGLE = 2;
  localparam integer RESET_CLOCKS = 16, IDLE_CLOCKS = 256;  // enough to empty a pipeline that has no reset
  localparam integer GAP = 3;  // idle clocks between SINGLE inputs, for a state machine to go home in
  localparam integer BEAT_CLOCKS = 1024;

  integer mode, latency, hold, pulse, reset_flipped, left, heartbeat, latencies;

  initial begin
    if (!$value$plusargs("mode=%d", mode) || !$value$plusargs("latency=%d", latency) ||
        !$value$plusargs("hold=%d", hold) || !$value$plusargs("pulse=%d", pulse) ||
        !$value$plusargs("reset_flipped=%d", reset_flipped) || !$value$plusargs("in_beats=%d", left))
      $fatal(1, "sq_core_stream lacks a setting");
    heartbeat = $fopen("heartbeat", "w");
    latencies = $fopen("latency.txt", "w");
  end

  reg [31:0] age = 0;
  reg resetting = 1'b1, running = 1'b0;
  reg [IN_W-1:0] x_before = 0;
  // x differs during the reset, so that even `always @(x)` sees the first input arrive.
  wire [IN_W-1:0] x = s_axis_tvalid ? s_axis_tdata ^ resetting : x_before;

  always @(posedge clk) begin
    age <= age + 1;
    x_before <= x;
    if (age == RESET_CLOCKS) resetting <= 1'b0;
    if (age == RESET_CLOCKS + IDLE_CLOCKS) running <= 1'b1;
    if (age % BEAT_CLOCKS == 0) begin
      $fwrite(heartbeat, ".");
      $fflush(heartbeat);
    end
  end

  wire reset = resetting ^ reset_flipped[0];
  wire [OUT_W-1:0] y;
  wire in_valid, in_ready, out_valid, busy;

  `include "core.vh"

  wire takes = in_ready === 1'b1, gives = out_valid === 1'b1;

  // FIXED
  integer held = 0, until_output = 0;

  always @(posedge clk)
    if (!running) until_output <= latency;
    else if (mode == FIXED) begin
      held <= held == hold - 1 ? 0 : held + 1;
      until_output <= until_output == 0 ? hold - 1 : until_output - 1;
      if (m_axis_tvalid) left <= left - 1;
    end

  // SINGLE
  reg offering = 1'b0, waiting = 1'b0, gave = 1'b0;
  integer waited = 0, shortest = 32'h7FFFFFFF, longest = -1;
  wire answered = waiting && gives && !gave;

  always @(posedge clk)
    if (mode == SINGLE) begin
      gave   <= gives;
      waited <= waited + 1;
      if (takes) offering <= 1'b0;
      if (answered) begin
        {offering, waiting, waited} <= 0;
        if (waited < shortest || waited > longest) begin
          $fdisplay(latencies, "%0d", waited);
          $fflush(latencies);
        end
        if (waited < shortest) shortest <= waited;
        if (waited > longest) longest <= waited;
      end else if (running && s_axis_tvalid && !waiting && waited >= GAP && busy !== 1'b1) begin
        {offering, waiting} <= 2'b11;
        waited <= 0;
      end
    end

  assign in_valid = running && (mode == FIXED  ? held == 0 || pulse == 0 :
                                mode == STREAM ? s_axis_tvalid : offering);
  assign s_axis_tready = running && (mode == FIXED ? held == hold - 1 : mode == STREAM ? takes : answered);
  assign m_axis_tvalid = running && (mode == FIXED  ? until_output == 0 && left != 0 :
                                     mode == STREAM ? gives : answered);
`ifdef VERILATOR  // It has no X, and would compare with whatever it puts in X's place.
  assign m_axis_tlast = 1'b0;
`else
  assign m_axis_tlast = ^y === 1'bx;
`endif
  assign m_axis_tdata = m_axis_tlast ? 0 : y;
endmodule

`default_nettype wire
