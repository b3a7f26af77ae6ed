// Surrounds each map with real cells of a constant value. A pixel is BEATS beats.
//
// Latency one clock; one beat out a clock. A frame's leading cells wait for its first pixel.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pad #(
    parameter integer ROWS       = 3,  // of the input
    parameter integer COLUMNS    = 4,  // of the input
    parameter integer PAD_TOP    = 1,  // cells added on each side
    parameter integer PAD_LEFT   = 1,
    parameter integer PAD_BOTTOM = 1,
    parameter integer PAD_RIGHT  = 1,
    parameter integer WIDTH      = 8,  // bits a beat
    parameter integer BEATS      = 2,  // beats a pixel
    parameter [BEATS*WIDTH-1:0] PAD_VALUE = 0  // a padding cell, first beat lowest
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    output reg  [WIDTH-1:0] m_axis_tdata,
    output reg              m_axis_tvalid,
    input  wire             m_axis_tready
);
  localparam integer OUT_ROWS = PAD_TOP + ROWS + PAD_BOTTOM, OUT_COLUMNS = PAD_LEFT + COLUMNS + PAD_RIGHT;
  localparam integer ROW_W = OUT_ROWS > 1 ? $clog2(OUT_ROWS) : 1;
  localparam integer COLUMN_W = OUT_COLUMNS > 1 ? $clog2(OUT_COLUMNS) : 1;

  generate
    if (PAD_TOP < 0 || PAD_LEFT < 0 || PAD_BOTTOM < 0 || PAD_RIGHT < 0) begin : g_bad_pad
      sq_error_PAD_must_not_be_negative error ();
    end
  endgenerate

  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  wire [ROW_W-1:0] row;
  wire [COLUMN_W-1:0] column;
  wire [WIDTH-1:0] padding;
  wire last_beat, last_column, last_row, real_row, real_column;
  reg started;

  wire advance = m_axis_tready || !m_axis_tvalid;
  wire is_real = real_row && real_column;
  wire offered = s_axis_tvalid || (started && !is_real);
  wire step = offered && advance;
  wire row_ends = step && last_beat && last_column;
  assign s_axis_tready = advance && is_real;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(beat), .last(last_beat));
  sq_counter #(.COUNT(OUT_COLUMNS)) columns (
      .clk(clk), .rst(rst), .ce(step && last_beat), .value(column), .last(last_column)
  );
  sq_counter #(.COUNT(OUT_ROWS)) rows (.clk(clk), .rst(rst), .ce(row_ends), .value(row), .last(last_row));
  sq_span #(.W(ROW_W), .FIRST(PAD_TOP), .LAST(PAD_TOP + ROWS - 1), .STRIDE(1)) real_rows (
      .index(row), .hit(real_row)
  );
  sq_span #(.W(COLUMN_W), .FIRST(PAD_LEFT), .LAST(PAD_LEFT + COLUMNS - 1), .STRIDE(1)) real_columns (
      .index(column), .hit(real_column)
  );
  sq_table #(.WIDTH(WIDTH), .DEPTH(BEATS), .CONTENTS(PAD_VALUE)) pad_beats (.address(beat), .word(padding));

  always @(posedge clk) begin
    if (advance) {m_axis_tvalid, m_axis_tdata} <= {offered, is_real ? s_axis_tdata : padding};
    if (step) started <= !(row_ends && last_row);
    if (rst) {m_axis_tvalid, started} <= 2'b00;
  end
endmodule

`default_nettype wire
