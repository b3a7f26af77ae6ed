// Turns a raster of pixels into sliding windows. A pixel is BEATS beats: its bit-planes, say.
//
// Each window is BEATS beats too: beat b holds beat b of every tap, tap r * KERNEL_COLUMNS + c at bit
// tap * WIDTH. Padding is a mask, and costs no clocks: a frame's last windows come out while the next frame
// goes in, or by themselves if no frame has begun. One beat in a clock; a window leaves one clock after its
// last tap. Two cases take longer: padding that makes the output larger than the input, which is streamed
// as real cells, and a map smaller than the distance to its first window's last tap.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_window #(
    parameter integer ROWS           = 6,  // of the input
    parameter integer COLUMNS        = 6,  // of the input
    parameter integer KERNEL_ROWS    = 3,
    parameter integer KERNEL_COLUMNS = 3,
    parameter integer STRIDE_ROWS    = 1,
    parameter integer STRIDE_COLUMNS = 1,
    parameter integer DILATION_ROWS = 1, DILATION_COLUMNS = 1,  // cells between taps
    parameter integer PAD_TOP        = 1,  // each pad is smaller than the window
    parameter integer PAD_LEFT       = 1,
    parameter integer PAD_BOTTOM     = 1,
    parameter integer PAD_RIGHT      = 1,
    parameter integer WIDTH          = 4,  // bits a beat
    parameter integer BEATS          = 2,  // beats a pixel
    parameter [BEATS*WIDTH-1:0] PAD_VALUE = 0  // what padding reads as, first beat lowest
) (
    input  wire                                        clk,
    input  wire                                        rst,
    input  wire [                           WIDTH-1:0] s_axis_tdata,
    input  wire                                        s_axis_tvalid,
    output wire                                        s_axis_tready,
    output reg  [KERNEL_ROWS*KERNEL_COLUMNS*WIDTH-1:0] m_axis_tdata,
    output reg                                         m_axis_tvalid,
    input  wire                                        m_axis_tready
);
  function integer larger(input integer a, input integer b);
    larger = a > b ? a : b;
  endfunction

  localparam integer HIGH = (KERNEL_ROWS - 1) * DILATION_ROWS + 1, WIDE = (KERNEL_COLUMNS - 1) * DILATION_COLUMNS + 1;
  localparam integer OUT_ROWS = (PAD_TOP + ROWS + PAD_BOTTOM - HIGH) / STRIDE_ROWS + 1;
  localparam integer OUT_COLUMNS = (PAD_LEFT + COLUMNS + PAD_RIGHT - WIDE) / STRIDE_COLUMNS + 1;
  // Each window needs a cell of its own to be emitted on.
  localparam integer MAP_ROWS = larger(ROWS, (OUT_ROWS - 1) * STRIDE_ROWS + 1);
  localparam integer MAP_COLUMNS = larger(COLUMNS, (OUT_COLUMNS - 1) * STRIDE_COLUMNS + 1);
  localparam integer PIXELS = MAP_ROWS * MAP_COLUMNS;
  // The pixel that completes the first window, and the pixel slots that a frame takes.
  localparam integer LEAD = (HIGH - 1 - PAD_TOP) * MAP_COLUMNS + WIDE - 1 - PAD_LEFT;
  localparam integer SLOTS = larger(PIXELS, LEAD + 1);
  localparam integer SLOT_W = SLOTS > 1 ? $clog2(SLOTS) : 1;
  localparam integer LAST_PIXEL = PIXELS - 1;
  localparam integer COLUMN_BITS = KERNEL_ROWS * WIDTH;

  wire [WIDTH-1:0] data, padding;
  wire valid, ready;

  generate
    if (KERNEL_ROWS < 1 || KERNEL_COLUMNS < 1) begin : g_bad_kernel
      sq_error_KERNEL_must_be_at_least_1 error ();
    end else if (STRIDE_ROWS < 1 || STRIDE_COLUMNS < 1) begin : g_bad_stride
      sq_error_STRIDE_must_be_at_least_1 error ();
    end else if (DILATION_ROWS < 1 || DILATION_COLUMNS < 1) begin : g_bad_dilation
      sq_error_DILATION_must_be_at_least_1 error ();
    end else if (PAD_TOP < 0 || PAD_LEFT < 0 || PAD_BOTTOM < 0 || PAD_RIGHT < 0 ||
                 larger(PAD_TOP, PAD_BOTTOM) >= HIGH || larger(PAD_LEFT, PAD_RIGHT) >= WIDE)
    begin : g_bad_pad
      sq_error_PAD_must_be_from_0_to_KERNEL_minus_1 error ();
    end else if (PAD_TOP + ROWS + PAD_BOTTOM < HIGH || PAD_LEFT + COLUMNS + PAD_RIGHT < WIDE) begin : g_bad_size
      sq_error_ROWS_and_COLUMNS_must_hold_the_KERNEL error ();
    end else if (PIXELS == ROWS * COLUMNS) begin : g_direct
      assign {data, valid, s_axis_tready} = {s_axis_tdata, s_axis_tvalid, ready};
    end else begin : g_enlarged
      sq_pad #(
          .ROWS(ROWS), .COLUMNS(COLUMNS), .PAD_TOP(0), .PAD_LEFT(0), .PAD_BOTTOM(MAP_ROWS - ROWS),
          .PAD_RIGHT(MAP_COLUMNS - COLUMNS), .WIDTH(WIDTH), .BEATS(BEATS), .PAD_VALUE(PAD_VALUE)
      ) pad (
          .clk(clk), .rst(rst),
          .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
          .m_axis_tdata(data), .m_axis_tvalid(valid), .m_axis_tready(ready)
      );
    end
  endgenerate

  // Each step shifts one beat in. Between frames, blank pixels push the last windows out.
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  wire [SLOT_W-1:0] slot;
  wire [KERNEL_ROWS-1:0] row_on_map;
  wire [KERNEL_COLUMNS-1:0] column_on_map;
  wire last_beat, last_slot, last_row, last_column, row_wanted, column_wanted;
  reg between;  // no beat of the next frame has come
  reg blank;  // in the middle of a blank pixel
  reg past_pixels;  // in a slot after the frame's last pixel
  reg scanning;  // windows are coming out

  wire advance = m_axis_tready || !m_axis_tvalid;
  wire in_frame = !blank && (valid || past_pixels);
  wire step = advance && (in_frame || blank || (between && scanning));
  wire slot_ends = step && last_beat && in_frame;
  wire window_here = scanning || (LEAD == 0 && in_frame);
  wire window_ends = step && last_beat && window_here;
  assign ready = advance && !blank && !past_pixels;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(beat), .last(last_beat));
  sq_counter #(.COUNT(SLOTS)) slots (.clk(clk), .rst(rst), .ce(slot_ends), .value(slot), .last(last_slot));
  sq_window_position #(
      .SIZE(MAP_COLUMNS), .KERNEL(KERNEL_COLUMNS), .STRIDE(STRIDE_COLUMNS), .DILATION(DILATION_COLUMNS),
      .PAD(PAD_LEFT), .POSITIONS(OUT_COLUMNS)
  ) across (.clk(clk), .rst(rst), .ce(window_ends), .wanted(column_wanted), .on_map(column_on_map), .last(last_column));
  sq_window_position #(
      .SIZE(MAP_ROWS), .KERNEL(KERNEL_ROWS), .STRIDE(STRIDE_ROWS), .DILATION(DILATION_ROWS),
      .PAD(PAD_TOP), .POSITIONS(OUT_ROWS)
  ) down (
      .clk(clk), .rst(rst), .ce(window_ends && last_column), .wanted(row_wanted), .on_map(row_on_map), .last(last_row)
  );
  sq_table #(.WIDTH(WIDTH), .DEPTH(BEATS), .CONTENTS(PAD_VALUE)) pad_beats (.address(beat), .word(padding));

  localparam integer BEFORE_LEAD = LEAD - 1;
  always @(posedge clk) begin
    if (step) blank <= !in_frame && !last_beat;
    if (step && in_frame) between <= last_beat && last_slot;
    if (slot_ends && SLOTS > PIXELS) past_pixels <= !last_slot && (past_pixels || slot == LAST_PIXEL[SLOT_W-1:0]);
    if (window_ends && last_column && last_row) scanning <= 1'b0;
    if (slot_ends && LEAD != 0 && slot == BEFORE_LEAD[SLOT_W-1:0]) scanning <= 1'b1;
    if (advance) m_axis_tvalid <= step && window_here && row_wanted && column_wanted;
    if (rst) {between, blank, past_pixels, scanning, m_axis_tvalid} <= 5'b10000;
  end

  // The line buffers give a column of taps, top row lowest, and earlier columns shift along behind it.
  wire [COLUMN_BITS-1:0] newest;
  wire [KERNEL_COLUMNS*COLUMN_BITS-1:0] taps;
  assign newest[COLUMN_BITS-1-:WIDTH] = data;
  assign taps[KERNEL_COLUMNS*COLUMN_BITS-1-:COLUMN_BITS] = newest;

  generate
    if (KERNEL_ROWS > 1) begin : g_lines
      sq_line_buffer #(.WIDTH(COLUMN_BITS - WIDTH), .DEPTH(DILATION_ROWS * MAP_COLUMNS * BEATS)) lines (
          .clk(clk), .rst(rst), .ce(step), .d(newest[COLUMN_BITS-1:WIDTH]), .q(newest[COLUMN_BITS-WIDTH-1:0])
      );
    end
    if (KERNEL_COLUMNS > 1) begin : g_columns
      sq_line_buffer #(.WIDTH((KERNEL_COLUMNS - 1) * COLUMN_BITS), .DEPTH(DILATION_COLUMNS * BEATS)) columns (
          .clk(clk), .rst(rst), .ce(step),
          .d(taps[KERNEL_COLUMNS*COLUMN_BITS-1:COLUMN_BITS]), .q(taps[(KERNEL_COLUMNS-1)*COLUMN_BITS-1:0])
      );
    end
  endgenerate

  integer r, c;
  always @(posedge clk)
    if (advance)
      for (r = 0; r < KERNEL_ROWS; r = r + 1)
        for (c = 0; c < KERNEL_COLUMNS; c = c + 1)
          m_axis_tdata[(r*KERNEL_COLUMNS+c)*WIDTH+:WIDTH] <=
              row_on_map[r] && column_on_map[c] ? taps[(c*KERNEL_ROWS+r)*WIDTH+:WIDTH] : padding;
endmodule

`default_nettype wire
