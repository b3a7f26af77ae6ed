// Makes PASSES rows out of each row of a map: a nearest-neighbour resize, or a depth-to-space shuffle.
//
// Each pass reads a run of RUN beats from every pixel of the row, and gives that run REPEATS times. Without SHUFFLE
// a pixel is one run, which every pass reads. With it a pixel is PASSES runs, and pass n reads run n.
//
// Rows wait in a ring of RAM_ROWS. A row's first beat leaves two clocks after its last came; one beat out a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_enlarge #(
    parameter integer COLUMNS  = 3,  // of the input
    parameter integer WIDTH    = 8,  // bits a beat
    parameter integer RUN      = 2,
    parameter integer REPEATS  = 2,
    parameter integer PASSES   = 2,
    parameter integer SHUFFLE  = 0,
    parameter integer RAM_ROWS = 2   // with two or more, a row comes in while another leaves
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
  function integer bits(input integer count);
    bits = count > 1 ? $clog2(count) : 1;
  endfunction

  localparam integer PIXEL_WORDS = SHUFFLE != 0 ? PASSES * RUN : RUN, ROW_WORDS = COLUMNS * PIXEL_WORDS;
  localparam integer DEPTH = RAM_ROWS * ROW_WORDS, AW = bits(DEPTH), ROW_W = bits(RAM_ROWS + 1);
  // From the last word of a run to the first of the next.
  localparam integer TO_REPEAT = 1 - RUN, TO_COLUMN = TO_REPEAT + PIXEL_WORDS;
  localparam integer TO_PASS = TO_COLUMN - ROW_WORDS + (SHUFFLE != 0 ? RUN : 0);

  (* no_rw_check *) reg [WIDTH-1:0] ram[0:DEPTH-1];
  reg [ROW_W-1:0] stored;  // whole rows
  reg [AW-1:0] read_at;
  wire [AW-1:0] write_at;
  wire [bits(ROW_WORDS)-1:0] unused_word;
  wire [bits(RUN)-1:0] unused_beat;
  wire [bits(REPEATS)-1:0] unused_repeat;
  wire [bits(COLUMNS)-1:0] unused_column;
  wire [bits(PASSES)-1:0] unused_pass;
  wire [bits(RAM_ROWS)-1:0] unused_row;
  wire unused_wrap, last_word, last_beat, last_repeat, last_column, last_pass, last_row;

  assign s_axis_tready = stored != RAM_ROWS[ROW_W-1:0];
  wire push = s_axis_tvalid && s_axis_tready;
  wire row_written = push && last_word;

  wire step = stored != 0 && (m_axis_tready || !m_axis_tvalid);
  wire run_ends = step && last_beat;
  wire pixel_ends = run_ends && last_repeat;
  wire pass_ends = pixel_ends && last_column;
  wire row_read = pass_ends && last_pass;

  sq_counter #(.COUNT(DEPTH)) writes (.clk(clk), .rst(rst), .ce(push), .value(write_at), .last(unused_wrap));
  sq_counter #(.COUNT(ROW_WORDS)) words (.clk(clk), .rst(rst), .ce(push), .value(unused_word), .last(last_word));
  sq_counter #(.COUNT(RUN)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));
  sq_counter #(.COUNT(REPEATS)) repeats (
      .clk(clk), .rst(rst), .ce(run_ends), .value(unused_repeat), .last(last_repeat)
  );
  sq_counter #(.COUNT(COLUMNS)) columns (
      .clk(clk), .rst(rst), .ce(pixel_ends), .value(unused_column), .last(last_column)
  );
  sq_counter #(.COUNT(PASSES)) passes (.clk(clk), .rst(rst), .ce(pass_ends), .value(unused_pass), .last(last_pass));
  sq_counter #(.COUNT(RAM_ROWS)) rows (.clk(clk), .rst(rst), .ce(row_read), .value(unused_row), .last(last_row));

  wire [AW-1:0] jump = !last_beat   ? 1
                     : !last_repeat ? TO_REPEAT[AW-1:0]
                     : !last_column ? TO_COLUMN[AW-1:0]
                     : !last_pass   ? TO_PASS[AW-1:0] : 1;

  always @(posedge clk) begin
    if (push) ram[write_at] <= s_axis_tdata;
    if (step) {m_axis_tdata, read_at} <= {ram[read_at], read_at + jump};
    if (row_written != row_read) stored <= row_written ? stored + 1'b1 : stored - 1'b1;
    m_axis_tvalid <= step || (m_axis_tvalid && !m_axis_tready);
    if (rst || (row_read && last_row)) read_at <= 0;
    if (rst) {stored, m_axis_tvalid} <= 0;
  end
endmodule

`default_nettype wire
