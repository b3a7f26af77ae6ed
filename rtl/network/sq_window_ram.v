// Keeps the latest rows of a map in RAM, and reads each window out PASSES times, one word a clock.
//
// A pixel is GROUPS x BEATS words. They leave by group, pass, kernel row, kernel column, then beat, with those
// of TAPS neighbouring kernel columns side by side. A word is started as soon as it has been written, and
// appears three clocks later. There is no back-pressure: instead the last word of a pass waits for
// `may_finish`, and `finishing` says that it has been started.
//
// Only where a window is larger than the map may a row of windows cost two clocks more.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_window_ram #(
    parameter integer ROWS             = 6,  // of the input
    parameter integer COLUMNS          = 6,  // of the input
    parameter integer KERNEL_ROWS      = 3,
    parameter integer KERNEL_COLUMNS   = 3,
    parameter integer STRIDE_ROWS      = 1,
    parameter integer STRIDE_COLUMNS   = 1,
    parameter integer DILATION_ROWS    = 1,
    parameter integer DILATION_COLUMNS = 1,
    parameter integer PAD_TOP          = 1,  // each pad is smaller than the window
    parameter integer PAD_LEFT         = 1,
    parameter integer PAD_BOTTOM       = 1,
    parameter integer PAD_RIGHT        = 1,
    parameter integer WIDTH            = 8,  // bits a word
    parameter integer BEATS            = 2,  // words a group
    parameter integer GROUPS           = 1,  // groups a pixel
    parameter integer PASSES           = 2,  // times that each group of a window is read
    parameter integer TAPS             = 1,  // kernel columns at once, each from its own read port
    parameter integer RAM_ROWS         = 5,  // rows kept; more than a window covers lets the input run ahead
    // What padding reads as, first word lowest, if there is any.
    parameter [(PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0 ? GROUPS * BEATS * WIDTH : 1)-1:0] PAD_VALUE = 0
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire [     WIDTH-1:0] s_axis_tdata,
    input  wire                  s_axis_tvalid,
    output wire                  s_axis_tready,
    input  wire                  may_finish,
    output wire                  finishing,
    output wire                  coming,  // a word is two clocks away
    output wire [TAPS*WIDTH-1:0] word,
    output wire                  word_valid,
    output wire                  word_last  // of a pass
);
  function integer bits(input integer count);
    bits = count > 1 ? $clog2(count) : 1;
  endfunction

  localparam integer HIGH = (KERNEL_ROWS - 1) * DILATION_ROWS + 1, WIDE = (KERNEL_COLUMNS - 1) * DILATION_COLUMNS + 1;
  localparam integer OUT_ROWS = (PAD_TOP + ROWS + PAD_BOTTOM - HIGH) / STRIDE_ROWS + 1;
  localparam integer OUT_COLUMNS = (PAD_LEFT + COLUMNS + PAD_RIGHT - WIDE) / STRIDE_COLUMNS + 1;
  localparam integer PIXEL_WORDS = GROUPS * BEATS, ROW_WORDS = COLUMNS * PIXEL_WORDS;
  localparam integer DEPTH = RAM_ROWS * ROW_WORDS, AW = bits(DEPTH), TAP_WORDS = DILATION_COLUMNS * PIXEL_WORDS;

  generate
    if (RAM_ROWS < HIGH && RAM_ROWS < ROWS) begin : g_bad_ram
      sq_error_RAM_ROWS_must_hold_a_window error ();
    end else if (PAD_TOP >= HIGH || PAD_BOTTOM >= HIGH || PAD_LEFT >= WIDE || PAD_RIGHT >= WIDE) begin : g_bad_pad
      sq_error_PAD_must_be_from_0_to_KERNEL_minus_1 error ();
    end else if (PAD_TOP + ROWS + PAD_BOTTOM < HIGH || PAD_LEFT + COLUMNS + PAD_RIGHT < WIDE) begin : g_bad_size
      sq_error_ROWS_and_COLUMNS_must_hold_the_KERNEL error ();
    end else if (TAPS < 1 || KERNEL_COLUMNS % TAPS != 0) begin : g_bad_taps
      sq_error_TAPS_must_divide_KERNEL_COLUMNS error ();
    end
  endgenerate

  // Reading is seven nested loops, innermost first.
  localparam integer PASS = 3, OUT_ROW = 6, FRAME = 7;
  function integer turns(input integer loop);
    case (loop)
      0: turns = BEATS;
      1: turns = KERNEL_COLUMNS / TAPS;
      2: turns = KERNEL_ROWS;
      3: turns = PASSES;
      4: turns = GROUPS;
      5: turns = OUT_COLUMNS;
      default: turns = OUT_ROWS;
    endcase
  endfunction

  // A position counts so much for each word of a pixel, column, row and frame. This is what a step adds to it,
  // for each loop that may be the outermost to move, since the loops inside that one start again.
  function [8*32-1:0] jumps(input integer words, input integer columns, input integer rows, input integer frames);
    integer loop, turn, back;
    begin
      back = 0;
      for (loop = 0; loop <= FRAME; loop = loop + 1) begin
        case (loop)
          0: turn = words;
          1: turn = columns * TAPS * DILATION_COLUMNS;
          2: turn = rows * DILATION_ROWS;
          3: turn = 0;
          4: turn = words * BEATS;
          5: turn = columns * STRIDE_COLUMNS;
          6: turn = rows * STRIDE_ROWS;
          default: turn = frames;
        endcase
        jumps[loop*32+:32] = turn - back;
        back = back + (turns(loop) - 1) * turn;
      end
    end
  endfunction

  wire step;
  wire [FRAME-1:0] last_turn;
  reg [2:0] outermost;

  genvar n;
  generate
    for (n = 0; n < FRAME; n = n + 1) begin : g_loop
      localparam [FRAME-1:0] INNER = (1 << n) - 1;
      wire moves = step && &(last_turn | ~INNER);
      wire [bits(turns(n))-1:0] unused_turn;
      sq_counter #(.COUNT(turns(n))) counter (.clk(clk), .rst(rst), .ce(moves), .value(unused_turn), .last(last_turn[n]));
    end
  endgenerate

  always @*
    casez (last_turn)
      7'b??????0: outermost = 0;
      7'b?????01: outermost = 1;
      7'b????011: outermost = 2;
      7'b???0111: outermost = 3;
      7'b??01111: outermost = 4;
      7'b?011111: outermost = 5;
      7'b0111111: outermost = 6;
      default:    outermost = 7;
    endcase

  // Writing. Rows are signed, and counted from the top of the frame that is being read.
  localparam integer RW = $clog2(2 * ROWS + RAM_ROWS + 2 * HIGH + STRIDE_ROWS) + 1, FIRST_TOP = -PAD_TOP;
  localparam integer LAST_TOP = (OUT_ROWS - 1) * STRIDE_ROWS - PAD_TOP, LAST_ROWS = LAST_TOP > 0 ? ROWS - LAST_TOP : ROWS;
  localparam integer FIRST_ROWS = (STRIDE_ROWS - PAD_TOP % STRIDE_ROWS) % STRIDE_ROWS, FIRST_SPARE = RAM_ROWS - 1;
  (* no_rw_check *) reg [WIDTH-1:0] ram[0:DEPTH-1];
  wire [AW-1:0] write_at;
  wire [bits(ROW_WORDS)-1:0] unused_word;
  wire row_written, unused_wrap;
  reg signed [RW-1:0] written, top;
  reg [RW-1:0] spare, freed;  // rows of the RAM after the one that is being written, and those just given back, less 1
  reg new_row, new_frame;
  reg rows_in;  // all that the window covers, so that padding to their right waits for nothing
  wire push = s_axis_tvalid && s_axis_tready;
  wire row_ends = g_loop[OUT_ROW].moves;
  wire signed [RW-1:0] next_top = new_frame ? FIRST_TOP[RW-1:0] : top + STRIDE_ROWS[RW-1:0];
  assign s_axis_tready = !spare[RW-1];

  sq_counter #(.COUNT(DEPTH)) writes (.clk(clk), .rst(rst), .ce(push), .value(write_at), .last(unused_wrap));
  sq_counter #(.COUNT(ROW_WORDS)) words (.clk(clk), .rst(rst), .ce(push), .value(unused_word), .last(row_written));

  // `age` is how many words have been written since the last tap's: negative if that is still to come.
  localparam integer AGE_W = $clog2(DEPTH + (2 * HIGH + STRIDE_ROWS) * ROW_WORDS + 2 * WIDE * PIXEL_WORDS) + 1;
  localparam integer FIRST_AGE = PAD_TOP * ROW_WORDS + PAD_LEFT * PIXEL_WORDS - (TAPS - 1) * TAP_WORDS - 1;
  localparam [8*32-1:0] AGE_JUMPS = jumps(-1, -PIXEL_WORDS, -ROW_WORDS, -ROWS * ROW_WORDS);
  localparam PADDED = PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0;
  reg [AGE_W-1:0] age;
  reg [2:0] valid, last;

  // Nor does padding below the map wait, unless a dilated window could miss the map and so need no frame at all.
  localparam integer ROW_W = $clog2(ROWS + HIGH) + 1, FIRST_ROW = -PAD_TOP - ROWS;
  reg [ROW_W-1:0] row;  // counted from the one below the map, so negative above that
  wire below = !row[ROW_W-1] && (DILATION_ROWS <= ROWS || rows_in);

  assign step = (!age[AGE_W-1] || (PAD_RIGHT > 0 && rows_in) || (PAD_BOTTOM > 0 && below)) &&
      (may_finish || !(&last_turn[PASS-1:0]));
  assign finishing = g_loop[PASS].moves;
  assign {coming, word_valid, word_last} = {valid[0], valid[2], last[2]};

  always @(posedge clk) begin
    if (push) ram[write_at] <= s_axis_tdata;
    age <= age + (step ? AGE_JUMPS[outermost*32+:AGE_W] : 0) + {{(AGE_W - 1) {1'b0}}, push};
    written <= written + {{(RW - 1) {1'b0}}, push && row_written} - (new_frame ? ROWS[RW-1:0] : 0);
    {new_row, new_frame} <= {row_ends, row_ends && last_turn[OUT_ROW]};
    rows_in <= (written >= $signed(ROWS[RW-1:0]) || written >= top + $signed(HIGH[RW-1:0])) && !row_ends && !new_row;
    if (new_row) top <= next_top;
    if (new_frame) freed <= LAST_ROWS[RW-1:0] - 1'b1;
    else freed <= !new_row || next_top[RW-1] ? {RW{1'b1}} : top[RW-1] ? FIRST_ROWS[RW-1:0] - 1'b1 : STRIDE_ROWS[RW-1:0] - 1'b1;
    spare <= spare + freed + {{(RW - 1) {1'b0}}, !(push && row_written)};
    {valid, last} <= {valid[1:0], step, last[1:0], finishing};

    if (rst) begin
      {written, new_row, new_frame, rows_in, valid} <= 0;
      freed <= {RW{1'b1}};
      {age, top, spare} <= {FIRST_AGE[AGE_W-1:0], FIRST_TOP[RW-1:0], FIRST_SPARE[RW-1:0]};
    end
  end

  // Where the first tap is. Read as unsigned, a column to the left of the map is to the right of it.
  localparam integer COLUMN_W = $clog2(COLUMNS + WIDE), PLACE_W = bits(PIXEL_WORDS), FIRST_LEFT = -PAD_LEFT, TOP_ROW = -ROWS;
  localparam [8*32-1:0] PLACE_JUMPS = jumps(1, 0, 0, 0), COLUMN_JUMPS = jumps(0, 1, 0, 0), ROW_JUMPS = jumps(0, 0, 1, 0);
  reg [COLUMN_W-1:0] column;
  reg [PLACE_W-1:0] place, place_1;
  wire [WIDTH-1:0] padding_d;
  reg [WIDTH-1:0] padding_q;

  always @(posedge clk) begin
    if (step) begin
      place <= place + PLACE_JUMPS[outermost*32+:PLACE_W];
      column <= column + COLUMN_JUMPS[outermost*32+:COLUMN_W];
      row <= row + ROW_JUMPS[outermost*32+:ROW_W];
    end
    {place_1, padding_q} <= {place, padding_d};
    if (rst) {place, column, row} <= {{PLACE_W{1'b0}}, FIRST_LEFT[COLUMN_W-1:0], FIRST_ROW[ROW_W-1:0]};
  end

  generate
    if (PADDED) begin : g_padded
      sq_table #(.WIDTH(WIDTH), .DEPTH(PIXEL_WORDS), .CONTENTS(PAD_VALUE)) pad_words (.address(place_1), .word(padding_d));
    end else begin : g_unpadded
      wire unused = &{place_1, PAD_VALUE};
      assign padding_d = 0;
    end

    // Three clocks: the address, the RAM, and the choice of padding.
    for (n = 0; n < TAPS; n = n + 1) begin : g_tap
      localparam integer OLDER = (TAPS - 1 - n) * TAP_WORDS + 1, ACROSS = n * DILATION_COLUMNS;
      wire [COLUMN_W-1:0] own_column = column + ACROSS[COLUMN_W-1:0];
      wire [AW:0] newest = {1'b0, write_at} - age[AW:0];
      reg [AW:0] read_at;  // negative once the ring has wrapped
      reg [1:0] on_map;
      reg [WIDTH-1:0] read, chosen;
      wire [AW-1:0] in_ring = read_at[AW-1:0] + (read_at[AW] ? DEPTH[AW-1:0] : 0);
      always @(posedge clk) begin
        read_at <= newest - OLDER[AW:0];
        on_map <= {on_map[0], row >= TOP_ROW[ROW_W-1:0] && own_column < COLUMNS[COLUMN_W-1:0]};
        read <= ram[in_ring];
        chosen <= on_map[1] || !PADDED ? read : padding_q;
      end
      assign word[n*WIDTH+:WIDTH] = chosen;
    end
  endgenerate
endmodule

`default_nettype wire
