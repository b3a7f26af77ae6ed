// Plays a file of beats into a stream module and records what comes out, with no Python in the loop.
//
// in.bin holds one {tlast, tdata} a beat, big-endian, in whole bytes. out.bin holds the same,
// little-endian, in whole 32-bit words. marks.txt holds the clock of every `mark_every`th output beat.
// The first beat is already valid during reset. Both sides stall at random, from +seed.
// The run ends by raising `done`, with a `verdict` that harness.py puts into words.
`default_nettype none

module sq_harness #(
    parameter integer IN_W  = 8,  // bits of s_axis_tdata
    parameter integer OUT_W = 8,  // bits of m_axis_tdata
    parameter integer TIMED = 1,  // 0: clocks take no simulated time, which is several times faster
    parameter integer WAVES = 0   // 1: show lanes as real numbers
) ();
  // verilator coverage_off
  localparam integer RUNNING = 0, PASSED = 1, HUNG = 2, UNKNOWN = 3, WITHDRAWN = 4, SURPLUS = 5;
  localparam integer IN_BYTES = IN_W / 8 + 1, OUT_WORDS = OUT_W / 32 + 1;
  localparam integer BLOCK = 256;  // beats read, and words written, at a time

  reg start  /* verilator public_flat_rw */ = 1'b0;
  reg done  /* verilator public_flat_rd */ = 1'b0;
  integer verdict  /* verilator public_flat_rd */ = RUNNING;
  longint clocks  /* verilator public_flat_rd */ = 0;  // since reset
  longint sent  /* verilator public_flat_rd */ = 0;
  longint received  /* verilator public_flat_rd */ = 0;
  integer frame_errors  /* verilator public_flat_rd */ = 0;  // rising edges of frame_error
  longint fewest_held  /* verilator public_flat_rd */ = 64'h7FFFFFFF;  // least sent - received at a refusal

  reg clk = 1'b0, rst = 1'b1;
  reg [IN_W-1:0] s_axis_tdata = 0;
  reg s_axis_tvalid = 1'b0, s_axis_tlast = 1'b0, m_axis_tready = 1'b0;
  wire [OUT_W-1:0] m_axis_tdata;
  wire s_axis_tready, m_axis_tvalid, m_axis_tlast, frame_error;

  `include "dut.vh"

  if (TIMED != 0) begin : g_timed
    always #5 clk = start & ~done & ~clk;
  end else begin : g_untimed
    always @(posedge clk or negedge clk or posedge start) if (start && !done) clk <= ~clk;
  end

  function automatic longint setting(input string name);
    longint value;
    if (!$value$plusargs({name, "=%d"}, value)) $fatal(1, "the harness needs +%s", name);
    return value;
  endfunction

  longint in_beats, out_beats, mark_every, patience, drain, reset_at, quiet = 0, until_mark;
  reg [63:0] random;
  reg [7:0] idle, busy, hold;  // chances in 256
  reg waits;  // the sink is ready only for a beat that it has seen offered
  integer in_file, out_file, mark_file, resetting = 2, read_at, write_at, ignored, i;
  reg [8*IN_BYTES-1:0] in_block[0:BLOCK-1];
  reg [32*BLOCK-1:0] out_block = 0;
  reg [32*OUT_WORDS-1:0] record;
  reg [OUT_W:0] offered = 0;
  reg source_idle = 1'b0, sink_busy = 1'b0, stalled = 1'b0, error_before = 1'b0;

  task automatic open_files;
    in_file = $fopen("in.bin", "rb");
    out_file = $fopen("out.bin", "wb");
    mark_file = $fopen("marks.txt", "w");
    read_at = BLOCK;
    write_at = 0;
    until_mark = mark_every;
  endtask

  task automatic close_files;
    $fwrite(out_file, "%u", out_block);
    $fclose(in_file);
    $fclose(out_file);
    $fclose(mark_file);
  endtask

  task automatic offer_next;
    if (read_at == BLOCK) begin
      ignored = $fread(in_block, in_file);
      read_at = 0;
    end
    {s_axis_tlast, s_axis_tdata} <= in_block[read_at][IN_W:0];
    s_axis_tvalid <= 1'b1;
    read_at = read_at + 1;
  endtask

  task automatic keep_output;
    record = {m_axis_tlast, m_axis_tdata};
    for (i = 0; i < OUT_WORDS; i = i + 1) begin
      out_block[32*write_at+:32] = record[32*i+:32];
      write_at = (write_at + 1) % BLOCK;
      if (write_at == 0) $fwrite(out_file, "%u", out_block);
    end
    received   = received + 1;
    until_mark = until_mark - 1;
    if (until_mark == 0) begin
      $fwrite(mark_file, "%0d\n", clocks);
      until_mark = mark_every;
    end
  endtask

  initial begin
    if ($bits(dut.s_axis_tdata) != IN_W || $bits(dut.m_axis_tdata) != OUT_W)
      $fatal(1, "tdata has %0d bits in and %0d out, where %0d and %0d were expected",
             $bits(dut.s_axis_tdata), $bits(dut.m_axis_tdata), IN_W, OUT_W);
    in_beats = setting("in_beats");
    out_beats = setting("out_beats");
    mark_every = setting("mark_every");
    patience = setting("patience");
    drain = setting("drain");
    reset_at = setting("reset_at");
    idle = setting("idle");
    busy = setting("busy");
    hold = setting("hold");
    waits = setting("waits");
    random = 64'h9E3779B97F4A7C15 * (setting("stall_seed") + 1);
    open_files;
  end

  always @(posedge clk)
    if (resetting != 0) begin
      if (read_at == BLOCK && in_beats != 0) offer_next;
      resetting = resetting - 1;
      rst <= resetting != 0;
    end else if (verdict == RUNNING) begin
      clocks = clocks + 1;
      random = random ^ (random << 13);
      random = random ^ (random >> 7);
      random = random ^ (random << 17);
      if (random[23:16] >= hold) source_idle = random[7:0] < idle;
      if (random[31:24] >= hold) sink_busy = random[15:8] < busy;

      // Only clocks on which the harness holds nothing back count towards a hang.
      if ((s_axis_tvalid || sent == in_beats) && (m_axis_tready || (waits && !m_axis_tvalid))) quiet = quiet + 1;
      if (s_axis_tvalid && !s_axis_tready && sent - received < fewest_held) fewest_held = sent - received;
      if (frame_error && !error_before) frame_errors = frame_errors + 1;
      error_before = frame_error;

      if (^{s_axis_tready, m_axis_tvalid, frame_error} === 1'bx) verdict = UNKNOWN;
      else if (m_axis_tvalid && ^{m_axis_tlast, m_axis_tdata} === 1'bx) verdict = UNKNOWN;
      else if (stalled && (!m_axis_tvalid || {m_axis_tlast, m_axis_tdata} != offered)) verdict = WITHDRAWN;
      else if (m_axis_tvalid && received == out_beats) verdict = SURPLUS;
      else if (sent == in_beats && received == out_beats) verdict = quiet > drain ? PASSED : RUNNING;
      else if (quiet > patience) verdict = HUNG;

      stalled = m_axis_tvalid && !m_axis_tready;
      if (stalled) offered = {m_axis_tlast, m_axis_tdata};
      if (verdict == RUNNING && m_axis_tvalid && m_axis_tready) begin
        keep_output;
        quiet = 0;
      end
      m_axis_tready <= !sink_busy && (stalled || !waits);

      if (s_axis_tvalid && s_axis_tready) begin
        sent  = sent + 1;
        quiet = 0;
      end
      if (!s_axis_tvalid || s_axis_tready) begin
        if (sent != in_beats && !source_idle) offer_next;
        else begin  // Data that is not valid is noise, so that a module cannot lean on it.
          s_axis_tvalid <= 1'b0;
          {s_axis_tlast, s_axis_tdata} <= {(IN_W / 64 + 1) {random}};
        end
      end

      if (verdict != RUNNING) begin
        close_files;
        done <= 1'b1;
      end else if (clocks == reset_at) begin  // One clock of reset, then everything again from the start.
        close_files;
        open_files;
        {clocks, sent, received, quiet, reset_at, frame_errors, stalled, error_before} = 0;
        resetting = 1;
        rst <= 1'b1;
      end
    end

  // The first lanes of each side as real numbers: code x scale + offset.
  if (WAVES != 0) begin : g_waves
    function automatic real lane_value(input string side, input [IN_W+OUT_W+63:0] bus, input integer lane);
      longint width, code;
      real scale, offset;
      width = setting({side, "_width"});
      ignored = $value$plusargs({side, "_scale=%f"}, scale);
      ignored = $value$plusargs({side, "_offset=%f"}, offset);
      code = (bus >> (lane * width)) << (64 - width);
      code = setting({side, "_signed"}) != 0 ? code >>> (64 - width) : code >> (64 - width);
      return code * scale + offset;
    endfunction

    for (genvar n = 0; n < 16; n = n + 1) begin : g_lane
      real in_value = 0.0, out_value = 0.0;
      always @(negedge clk) begin
        if (s_axis_tvalid) in_value <= lane_value("in", s_axis_tdata, n);
        if (m_axis_tvalid) out_value <= lane_value("out", m_axis_tdata, n);
      end
    end
  end
  // verilator coverage_on
endmodule

`default_nettype wire
