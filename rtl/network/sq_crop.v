// Drops a border of cells from each map. A pixel is BEATS beats.
//
// Latency one clock; one beat in a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_crop #(
    parameter integer ROWS        = 4,  // of the input
    parameter integer COLUMNS     = 5,  // of the input
    parameter integer CROP_TOP    = 1,  // cells dropped on each side
    parameter integer CROP_LEFT   = 1,
    parameter integer CROP_BOTTOM = 1,
    parameter integer CROP_RIGHT  = 1,
    parameter integer WIDTH       = 8,  // bits a beat
    parameter integer BEATS       = 2   // beats a pixel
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
  localparam integer ROW_W = ROWS > 1 ? $clog2(ROWS) : 1, COLUMN_W = COLUMNS > 1 ? $clog2(COLUMNS) : 1;

  generate
    if (CROP_TOP < 0 || CROP_LEFT < 0 || CROP_BOTTOM < 0 || CROP_RIGHT < 0) begin : g_bad_crop
      sq_error_CROP_must_not_be_negative error ();
    end else if (CROP_TOP + CROP_BOTTOM >= ROWS || CROP_LEFT + CROP_RIGHT >= COLUMNS) begin : g_bad_size
      sq_error_CROP_must_leave_a_cell error ();
    end
  endgenerate

  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  wire [ROW_W-1:0] row;
  wire [COLUMN_W-1:0] column;
  wire last_beat, last_column, unused_last_row, row_kept, column_kept;

  assign s_axis_tready = m_axis_tready || !m_axis_tvalid;
  wire step = s_axis_tvalid && s_axis_tready;

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));
  sq_counter #(.COUNT(COLUMNS)) columns (
      .clk(clk), .rst(rst), .ce(step && last_beat), .value(column), .last(last_column)
  );
  sq_counter #(.COUNT(ROWS)) rows (
      .clk(clk), .rst(rst), .ce(step && last_beat && last_column), .value(row), .last(unused_last_row)
  );
  sq_span #(.W(ROW_W), .FIRST(CROP_TOP), .LAST(ROWS - 1 - CROP_BOTTOM), .STRIDE(1)) kept_rows (
      .index(row), .hit(row_kept)
  );
  sq_span #(.W(COLUMN_W), .FIRST(CROP_LEFT), .LAST(COLUMNS - 1 - CROP_RIGHT), .STRIDE(1)) kept_columns (
      .index(column), .hit(column_kept)
  );

  always @(posedge clk) begin
    if (s_axis_tready) {m_axis_tvalid, m_axis_tdata} <= {s_axis_tvalid && row_kept && column_kept, s_axis_tdata};
    if (rst) m_axis_tvalid <= 1'b0;
  end
endmodule

`default_nettype wire
