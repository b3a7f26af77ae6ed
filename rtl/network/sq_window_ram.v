// Keeps the latest rows of a map in RAM, and reads each window out PASSES times, one word a clock.
//
// A pixel is BEATS words. A window's words leave by row, column, then beat. There is no back-pressure:
// instead the last word of a pass waits for `may_finish`, and `finishing` says that it has been started.
// Each word appears three clocks after it is started. Each row of windows costs two clocks more.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_window_ram #(
    parameter integer ROWS           = 6,  // of the input
    parameter integer COLUMNS        = 6,  // of the input
    parameter integer KERNEL_ROWS    = 3,
    parameter integer KERNEL_COLUMNS = 3,
    parameter integer STRIDE_ROWS    = 1,
    parameter integer STRIDE_COLUMNS = 1,
    parameter integer PAD_TOP        = 1,  // each pad is smaller than the kernel
    parameter integer PAD_LEFT       = 1,
    parameter integer PAD_BOTTOM     = 1,
    parameter integer PAD_RIGHT      = 1,
    parameter integer WIDTH          = 8,  // bits a word
    parameter integer BEATS          = 2,  // words a pixel
    parameter integer PASSES         = 2,  // times that each window is read
    parameter integer RAM_ROWS       = 5,  // rows kept; more than a window covers lets the input run ahead
    // What padding reads as, first word lowest, if there is any.
    parameter [(PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0 ? BEATS * WIDTH : 1)-1:0] PAD_VALUE = 0
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    input  wire             may_finish,
    output wire             finishing,
    output wire             coming,  // a word is two clocks away
    output reg  [WIDTH-1:0] word,
    output wire             word_valid,
    output wire             word_last  // of a pass
);
  function integer bits(input integer count);
    bits = count > 1 ? $clog2(count) : 1;
  endfunction

  localparam integer OUT_ROWS = (PAD_TOP + ROWS + PAD_BOTTOM - KERNEL_ROWS) / STRIDE_ROWS + 1;
  localparam integer OUT_COLUMNS = (PAD_LEFT + COLUMNS + PAD_RIGHT - KERNEL_COLUMNS) / STRIDE_COLUMNS + 1;
  localparam integer ROW_WORDS = COLUMNS * BEATS, DEPTH = RAM_ROWS * ROW_WORDS, AW = bits(DEPTH);

  // Signed positions: rows from the top of the frame that is being read, and words from the left of a row.
  localparam integer RW = $clog2(2 * ROWS + RAM_ROWS + 2 * KERNEL_ROWS + STRIDE_ROWS) + 1;
  localparam integer CW = $clog2((COLUMNS + KERNEL_COLUMNS + STRIDE_COLUMNS) * BEATS + DEPTH) + 1;
  localparam integer FIRST_TOP = -PAD_TOP, FIRST_LEFT = -PAD_LEFT * BEATS, LEFT_STEP = STRIDE_COLUMNS * BEATS;

  // The address of a row, however far outside the RAM's ring its number is.
  function integer ring(input integer row);
    ring = (row % RAM_ROWS + RAM_ROWS) % RAM_ROWS * ROW_WORDS;
  endfunction
  localparam integer FIRST_BASE = ring(-PAD_TOP), LAST_BASE = ring(-1);
  localparam integer ROW_JUMP = ring(STRIDE_ROWS), FRAME_JUMP = ring(ROWS - (OUT_ROWS - 1) * STRIDE_ROWS);

  generate
    if (RAM_ROWS < KERNEL_ROWS && RAM_ROWS < ROWS) begin : g_bad_ram
      sq_error_RAM_ROWS_must_hold_a_window error ();
    end else if (PAD_TOP >= KERNEL_ROWS || PAD_BOTTOM >= KERNEL_ROWS ||
                 PAD_LEFT >= KERNEL_COLUMNS || PAD_RIGHT >= KERNEL_COLUMNS) begin : g_bad_pad
      sq_error_PAD_must_be_from_0_to_KERNEL_minus_1 error ();
    end else if (PAD_TOP + ROWS + PAD_BOTTOM < KERNEL_ROWS || PAD_LEFT + COLUMNS + PAD_RIGHT < KERNEL_COLUMNS)
    begin : g_bad_size
      sq_error_ROWS_and_COLUMNS_must_hold_the_KERNEL error ();
    end
  endgenerate

  reg signed [RW-1:0] written, top, row;
  reg signed [CW-1:0] left, offset;
  reg [AW-1:0] top_base, row_base;
  reg reading, moving;  // and with neither, waiting for rows

  // Writing.
  (* no_rw_check *) reg [WIDTH-1:0] ram[0:DEPTH-1];
  wire [AW-1:0] write_at;
  wire [bits(ROW_WORDS)-1:0] unused_word;
  wire row_written, unused_wrap;
  reg signed [RW-1:0] write_limit;
  wire push = s_axis_tvalid && s_axis_tready;
  assign s_axis_tready = written < write_limit;

  sq_counter #(.COUNT(DEPTH)) writes (.clk(clk), .rst(rst), .ce(push), .value(write_at), .last(unused_wrap));
  sq_counter #(.COUNT(ROW_WORDS)) words (.clk(clk), .rst(rst), .ce(push), .value(unused_word), .last(row_written));

  // Reading: six nested loops, innermost first.
  wire [bits(BEATS)-1:0] beat;
  wire [bits(KERNEL_COLUMNS)-1:0] unused_tap_column;
  wire [bits(KERNEL_ROWS)-1:0] unused_tap_row;
  wire [bits(PASSES)-1:0] unused_pass;
  wire [bits(OUT_COLUMNS)-1:0] unused_column;
  wire [bits(OUT_ROWS)-1:0] unused_row;
  wire last_beat, last_tap_column, last_tap_row, last_pass, last_column, last_row;

  wire step = reading && (may_finish || !(last_beat && last_tap_column && last_tap_row));
  wire tap_row_ends = step && last_beat && last_tap_column;
  assign finishing = tap_row_ends && last_tap_row;
  wire window_ends = finishing && last_pass;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(beat), .last(last_beat));
  sq_counter #(.COUNT(KERNEL_COLUMNS)) tap_columns (
      .clk(clk), .rst(rst), .ce(step && last_beat), .value(unused_tap_column), .last(last_tap_column)
  );
  sq_counter #(.COUNT(KERNEL_ROWS)) tap_rows (
      .clk(clk), .rst(rst), .ce(tap_row_ends), .value(unused_tap_row), .last(last_tap_row)
  );
  sq_counter #(.COUNT(PASSES)) passes (.clk(clk), .rst(rst), .ce(finishing), .value(unused_pass), .last(last_pass));
  sq_counter #(.COUNT(OUT_COLUMNS)) columns (
      .clk(clk), .rst(rst), .ce(window_ends), .value(unused_column), .last(last_column)
  );
  sq_counter #(.COUNT(OUT_ROWS)) rows (.clk(clk), .rst(rst), .ce(moving), .value(unused_row), .last(last_row));

  wire new_frame = moving && last_row;
  wire signed [RW-1:0] next_top = last_row ? FIRST_TOP[RW-1:0] : top + STRIDE_ROWS[RW-1:0];
  wire signed [CW-1:0] next_left = last_tap_row && last_pass ? left + LEFT_STEP[CW-1:0] : left;
  wire [AW:0] jumped = {1'b0, top_base} + (last_row ? FRAME_JUMP[AW:0] : ROW_JUMP[AW:0]);
  wire arrived = written >= $signed(ROWS[RW-1:0]) || written >= top + $signed(KERNEL_ROWS[RW-1:0]);

  always @(posedge clk) begin
    written <= written + {{(RW - 1) {1'b0}}, push && row_written} - (new_frame ? ROWS[RW-1:0] : 0);
    moving  <= window_ends && last_column;
    reading <= reading ? !(window_ends && last_column) : !moving && arrived;
    if (moving) begin
      top <= next_top;
      top_base <= jumped >= DEPTH[AW:0] ? jumped[AW-1:0] - DEPTH[AW-1:0] : jumped[AW-1:0];
      write_limit <= next_top[RW-1] ? RAM_ROWS[RW-1:0] : next_top + RAM_ROWS[RW-1:0];
    end

    if (!reading) {left, offset} <= {2{FIRST_LEFT[CW-1:0]}};
    else if (tap_row_ends) {left, offset} <= {2{next_left}};
    else if (step) offset <= offset + 1'b1;

    if (!reading || finishing) {row, row_base} <= {top, top_base};
    else if (tap_row_ends) begin
      row <= row + 1'b1;
      row_base <= row_base == LAST_BASE[AW-1:0] ? 0 : row_base + ROW_WORDS[AW-1:0];
    end

    if (rst) begin
      {reading, moving, written} <= 0;
      {top, top_base, write_limit} <= {FIRST_TOP[RW-1:0], FIRST_BASE[AW-1:0], RAM_ROWS[RW-1:0]};
    end
  end

  // Three clocks: the address, the RAM, and the choice of padding.
  localparam PADDED = PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0;
  reg [AW-1:0] read_at;
  reg [bits(BEATS)-1:0] beat_1;
  reg [WIDTH-1:0] read, padding_q;
  wire [WIDTH-1:0] padding_d;
  reg [2:0] valid, last;
  reg [1:0] on_map;

  generate
    if (PADDED) begin : g_padded
      sq_table #(.WIDTH(WIDTH), .DEPTH(BEATS), .CONTENTS(PAD_VALUE)) pad_words (.address(beat_1), .word(padding_d));
    end else begin : g_unpadded
      wire unused = &{beat_1, PAD_VALUE};
      assign padding_d = 0;
    end
  endgenerate
  assign {coming, word_valid, word_last} = {valid[0], valid[2], last[2]};

  always @(posedge clk) begin
    if (push) ram[write_at] <= s_axis_tdata;
    read_at <= row_base + offset[AW-1:0];
    on_map <= {on_map[0], $unsigned(row) < ROWS[RW-1:0] && $unsigned(offset) < ROW_WORDS[CW-1:0]};
    beat_1 <= beat;
    read <= ram[read_at];
    padding_q <= padding_d;
    word <= on_map[1] || !PADDED ? read : padding_q;
    last <= {last[1:0], finishing};
    valid <= rst ? 3'b000 : {valid[1:0], step};
  end
endmodule

`default_nettype wire
