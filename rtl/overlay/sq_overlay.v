// Runs a network a layer at a time, from a program that the host loads after each reset. docs/overlay.md has the
// protocol and the commands.
//
// The main memory holds the program and the maps, as unsigned bytes. In a pass, the walker reads a row of LANES bytes
// a clock, the array multiplies it by LANES x LANES weights, and the requantiser's bytes go back to the main memory.
//
// Latency and rate: those of the program, which squash_model.overlay estimates.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay #(
    parameter integer LANES       = 4,          // 4, 8 or 16
    parameter integer MEMORY      = 1024,       // bytes of the main memory: whole rows, from 16 rows to 1 MB
    parameter integer WEIGHT_ROWS = 16,         // of LANES x LANES weights each; up to 1 MB in all
    parameter integer ENTRIES     = 16,         // of the requantiser's constants; up to 16,384
    parameter integer TABLE       = 256,        // bytes of the activation table: a power of two, from 8 to 65,536
    parameter integer SINGLE_PORT = 0,          // 1: the main memory has one port, as the iCE40 UltraPlus's has
    parameter integer PATIENCE_W  = 28,         // a frame is given up after 2^PATIENCE_W clocks
    parameter [63:0]  FAMILY      = "portable"  // or "ice40", for two products in each DSP block
) (
    input  wire       clk,
    input  wire       rst,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready,
    output wire [7:0] m_axis_tdata,
    output wire       m_axis_tvalid,
    input  wire       m_axis_tready
);
  localparam integer SUM_W = 26, ROW_WORDS = LANES / 4, WEIGHT_WORDS = WEIGHT_ROWS * LANES * ROW_WORDS;
  localparam integer ADDRESS_W = $clog2(MEMORY / 4), ROW_W = $clog2(MEMORY / LANES), WEIGHTS_W = $clog2(WEIGHT_ROWS);
  // A program is no longer than all the memories, with a few commands.
  localparam integer COUNT_W = $clog2(MEMORY / 2 + WEIGHT_WORDS + 4 * ENTRIES + TABLE / 4);
  // A program for another size, or for another version of the commands, fails its first check.
  localparam integer VERSION = 1, SIGNATURE = VERSION + 31 * (LANES + 31 * (TABLE + 31 * ENTRIES)) + 127 * WEIGHT_ROWS + MEMORY;

  generate
    if (LANES != 4 && LANES != 8 && LANES != 16) begin : g_bad_lanes
      sq_error_LANES_must_be_4_8_or_16 error ();
    end else if (MEMORY % LANES != 0 || MEMORY < 16 * LANES || MEMORY > 1 << 20) begin : g_bad_memory
      sq_error_MEMORY_must_be_whole_rows_from_16_rows_to_1_MB error ();
    end else if (WEIGHT_WORDS > 1 << 18) begin : g_bad_weights
      sq_error_WEIGHT_ROWS_must_hold_at_most_1_MB error ();
    end else if (ENTRIES > 1 << 14) begin : g_bad_entries
      sq_error_ENTRIES_must_be_at_most_16384 error ();
    end else if (TABLE < 8 || TABLE > 1 << 16 || TABLE != 1 << $clog2(TABLE)) begin : g_bad_table
      sq_error_TABLE_must_be_a_power_of_two_from_8_to_65536 error ();
    end
  endgenerate

  wire [31:0] host_word, result, write_word;
  wire [23:0] value;
  wire [7:0] command;
  wire [3:0] writes;
  wire [COUNT_W-1:0] write_at;
  wire [ADDRESS_W-1:0] fetch_at;
  wire [ROW_W-1:0] walk_at;
  wire [WEIGHTS_W-1:0] weights_at;
  wire [8*LANES-1:0] row;
  wire [8*LANES*LANES-1:0] weights;
  wire [SUM_W-1:0] sum;
  wire [2:0] busy;
  wire host_valid, loaded, damaged, receive, refused, running, start;
  wire valid, first, last, ends_pixel, due, due_last, soon, result_valid, result_ends_pixel;

  sq_overlay_loader #(.COUNT_W(COUNT_W), .SIGNATURE(SIGNATURE)) loader (
      .clk(clk), .rst(rst), .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .receive(receive), .length(value[COUNT_W-1:0]), .refused(refused),
      .word(host_word), .valid(host_valid), .loaded(loaded), .damaged(damaged)
  );

  sq_overlay_sequencer #(
      .ROW_WORDS(ROW_WORDS), .ADDRESS_W(ADDRESS_W), .COUNT_W(COUNT_W), .PATIENCE_W(PATIENCE_W)
  ) sequencer (
      .clk(clk), .rst(rst), .host_word(host_word), .host_valid(host_valid), .loaded(loaded), .damaged(damaged),
      .receive(receive), .refused(refused), .fetch_at(fetch_at), .running(running), .row(row),
      .command(command), .value(value), .start(start), .busy(busy != 0),
      .result(result), .result_valid(result_valid), .result_ends_pixel(result_ends_pixel),
      .writes(writes), .write_at(write_at), .write_word(write_word),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );

  // With one port, the step whose read would meet a result's write waits a clock.
  sq_overlay_walker #(.LANES(LANES), .ADDRESS_W(ROW_W), .WEIGHTS_W(WEIGHTS_W)) walker (
      .clk(clk), .rst(rst), .command(command), .value(value), .start(start), .pause(SINGLE_PORT != 0 && soon),
      .address(walk_at), .weights_at(weights_at),
      .valid(valid), .first(first), .last(last), .ends_pixel(ends_pixel), .busy(busy[0])
  );

  wire unused = &fetch_at;
  reg [ROW_W-1:0] read_at;
  always @(posedge clk) read_at <= running ? walk_at : fetch_at[ADDRESS_W-1-:ROW_W];

  sq_overlay_ram #(.WORDS(ROW_WORDS), .DEPTH(MEMORY / LANES), .SINGLE_PORT(SINGLE_PORT)) main_memory (
      .clk(clk), .write(writes[0]), .write_at(write_at[ADDRESS_W-1:0]), .word(write_word), .read_at(read_at), .row(row)
  );

  sq_overlay_ram #(.WORDS(LANES * ROW_WORDS), .DEPTH(WEIGHT_ROWS)) weight_memory (
      .clk(clk), .write(writes[1]), .write_at(write_at[$clog2(WEIGHT_WORDS)-1:0]), .word(write_word),
      .read_at(weights_at), .row(weights)
  );

  sq_overlay_array #(.LANES(LANES), .SUM_W(SUM_W), .FAMILY(FAMILY)) array (
      .clk(clk), .rst(rst), .command(command), .value(value), .x(row), .weights(weights),
      .valid(valid), .first(first), .last(last), .ends_pixel(ends_pixel),
      .due(due), .due_last(due_last), .sum(sum), .busy(busy[1])
  );

  sq_overlay_requantise #(.SUM_W(SUM_W), .ENTRIES(ENTRIES), .TABLE(TABLE)) requantise (
      .clk(clk), .rst(rst), .command(command), .value(value), .start(start),
      .write_constants(writes[2]), .write_table(writes[3]), .write_at({{(22 - COUNT_W) {1'b0}}, write_at}),
      .write_word(write_word), .due(due), .due_last(due_last), .sum(sum),
      .soon(soon), .valid(result_valid), .ends_pixel(result_ends_pixel), .word(result), .busy(busy[2])
  );
endmodule

`default_nettype wire
