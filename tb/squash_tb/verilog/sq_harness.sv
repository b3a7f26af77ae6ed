// Plays a file of beats into a stream module and records what comes out, with no Python in the loop.
//
// in.bin holds one {tlast, tdata} a beat, big-endian, in whole bytes. out.bin holds the same,
// little-endian, in whole 32-bit words. marks.txt holds the clock of every `mark_every`th output beat.
// The first beat is already valid during reset. Both sides stall at random, from +seed.
// Without TIMED, clocks take no simulated time and so leave no waves. With WAVES, those from the
// +record_from'th on follow `pace`, which cocotb drives.
// The run ends by raising `done`, with a `verdict` that harness.py puts into words.
`default_nettype none

module sq_harness #(
    parameter integer IN_W  = 8,  // bits of s_axis_tdata
    parameter integer OUT_W = 8,  // bits of m_axis_tdata
    parameter integer TIMED = 1,  // 0: clocks take no simulated time, which is several times faster
    parameter integer WAVES = 0   // 1: show lanes as real numbers, and expected.bin beside them
) ();
  // verilator coverage_off
  localparam integer RUNNING = 0, PASSED = 1, HUNG = 2, UNKNOWN = 3, WITHDRAWN = 4, SURPLUS = 5, STOPPED = 6;
  localparam integer IN_BYTES = IN_W / 8 + 1, OUT_WORDS = OUT_W / 32 + 1;
  localparam integer BLOCK = 256;  // beats read, and words written, at a time

  reg start  /* verilator public_flat_rw */ = 1'b0;
  reg pace  /* verilator public_flat_rw */ = 1'b0;
  reg done  /* verilator public_flat_rd */ = 1'b0;
  integer verdict  /* verilator public_flat_rd */ = RUNNING;
  longint ticks  /* verilator public_flat_rd */ = 0;  // rising edges of clk
  longint moved_at  /* verilator public_flat_rd */ = 0;  // the tick of the last beat in or out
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

  function automatic longint setting(input string name);
    longint value;
    if (!$value$plusargs({name, "=%d"}, value)) $fatal(1, "the harness needs +%s", name);
    return value;
  endfunction

  longint half_period, record_from, stop_at_tick;
  reg stop_at_mark;

  if (TIMED != 0) begin : g_timed
    initial begin
      half_period = setting("period") / 2;
      forever #(half_period) clk = start & ~done & ~clk;
    end
  end else if (WAVES != 0) begin : g_paced
    always @(posedge clk or negedge clk or posedge start or posedge pace or negedge pace)
      if (start && !done) clk <= ticks < record_from ? ~clk : pace;
  end else begin : g_untimed
    always @(posedge clk or negedge clk or posedge start) if (start && !done) clk <= ~clk;
  end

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
      if (stop_at_mark && reset_at == 0) verdict = STOPPED;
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
    record_from = setting("record_from");
    stop_at_tick = setting("stop_at_tick");
    stop_at_mark = setting("stop_at_mark");
    idle = setting("idle");
    busy = setting("busy");
    hold = setting("hold");
    waits = setting("waits");
    random = 64'h9E3779B97F4A7C15 * (setting("stall_seed") + 1);
    open_files;
  end

  always @(posedge clk)
    if (resetting != 0) begin
      ticks = ticks + 1;
      if (read_at == BLOCK && in_beats != 0) offer_next;
      resetting = resetting - 1;
      rst <= resetting != 0;
    end else if (verdict == RUNNING) begin
      ticks  = ticks + 1;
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
        moved_at = ticks;
      end
      m_axis_tready <= !sink_busy && (stalled || !waits);

      if (s_axis_tvalid && s_axis_tready) begin
        sent = sent + 1;
        quiet = 0;
        moved_at = ticks;
      end
      if (!s_axis_tvalid || s_axis_tready) begin
        if (sent != in_beats && !source_idle) offer_next;
        else begin  // Data that is not valid is noise, so that a module cannot lean on it.
          s_axis_tvalid <= 1'b0;
          {s_axis_tlast, s_axis_tdata} <= {(IN_W / 64 + 1) {random}};
        end
      end

      if (WAVES != 0 && verdict == RUNNING && stop_at_tick != 0 && ticks >= stop_at_tick) verdict = STOPPED;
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

  if (WAVES != 0) begin : g_waves
    localparam integer EXPECTED_BEATS = 1024;

    // The first lanes of each side as real numbers: code x scale + offset.
    longint in_width, in_signed, out_width, out_signed;
    real in_scale, in_offset, out_scale, out_offset;

    function automatic real code_of(input [63:0] low_bits, input longint width, input longint is_signed);
      longint code;
      code = low_bits << (64 - width);
      code = is_signed != 0 ? code >>> (64 - width) : code >> (64 - width);
      return code;
    endfunction

    function automatic real output_value(input [OUT_W-1:0] bus, input longint n);
      return code_of(bus >> (n * out_width), out_width, out_signed) * out_scale + out_offset;
    endfunction

    for (genvar n = 0; n < 16; n = n + 1) begin : g_lane
      real in_value = 0.0, out_value = 0.0;
      always @(negedge clk)
        if (ticks >= record_from) begin
          if (n * in_width < IN_W && s_axis_tvalid)
            in_value <= code_of(s_axis_tdata >> (n * in_width), in_width, in_signed) * in_scale + in_offset;
          if (n * out_width < OUT_W && m_axis_tvalid) out_value <= output_value(m_axis_tdata, n);
        end
    end

    // expected.bin holds {wrong, tdata} for the output beats from +expected_from on.
    reg [8*(OUT_W/8+1)-1:0] expected_beats[0:EXPECTED_BEATS-1];
    longint expected_from = 0, known = 0, lane = 0;
    real expected_value = 0.0, actual_value = 0.0;  // in `lane`, the first that was wrong

    wire [63:0] clock = clocks + 1;  // the one that the next rising edge ends
    wire [63:0] sample = received;  // the number of the output beat that is next
    wire [63:0] place = received - expected_from;
    wire [OUT_W:0] entry = place < known ? expected_beats[place][OUT_W:0] : 0;
    wire [OUT_W-1:0] expected = entry[OUT_W-1:0];
    wire mismatch = m_axis_tvalid && entry[OUT_W] && !rst;

    always @(negedge clk)
      if (ticks >= record_from && m_axis_tvalid) begin
        expected_value <= output_value(expected, lane);
        actual_value   <= output_value(m_axis_tdata, lane);
      end

    integer file;
    initial begin
      in_width = setting("in_width");
      in_signed = setting("in_signed");
      out_width = setting("out_width");
      out_signed = setting("out_signed");
      if (!$value$plusargs("in_scale=%f", in_scale)) in_scale = 1.0;
      if (!$value$plusargs("in_offset=%f", in_offset)) in_offset = 0.0;
      if (!$value$plusargs("out_scale=%f", out_scale)) out_scale = 1.0;
      if (!$value$plusargs("out_offset=%f", out_offset)) out_offset = 0.0;
      if ($value$plusargs("expected_from=%d", expected_from)) begin
        lane  = setting("lane");
        file  = $fopen("expected.bin", "rb");
        known = $fread(expected_beats, file) / (OUT_W / 8 + 1);
      end
    end
  end
  // verilator coverage_on
endmodule

`default_nettype wire
