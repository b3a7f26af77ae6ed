// A RAM that is written a 32-bit word at a time, and read a row of WORDS words at a time.
//
// A depth that is not a power of two is built as two banks, so that the larger needs no multiplexer.
// With SINGLE_PORT, a write takes the place of that clock's read, and Yosys uses the iCE40 UltraPlus's large RAMs.
//
// Latency: two clocks. Rate: one row a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_ram #(
    parameter integer WORDS       = 1,  // a row; a power of two
    parameter integer DEPTH       = 4,  // rows, at least 2
    parameter integer SINGLE_PORT = 0
) (
    input  wire                           clk,
    input  wire                           write,
    input  wire [$clog2(DEPTH*WORDS)-1:0] write_at,  // in words
    input  wire [                   31:0] word,
    input  wire [      $clog2(DEPTH)-1:0] read_at,   // in rows
    output reg  [           32*WORDS-1:0] row
);
  localparam integer ROW_W = $clog2(DEPTH), WORD_W = $clog2(WORDS);
  localparam integer BANKS = DEPTH == 1 << ROW_W ? 1 : 2, BANK_DEPTH = 1 << (ROW_W + 1 - BANKS);

  wire [ROW_W-1:0] write_row = write_at[WORD_W+:ROW_W];
  wire [32*WORDS*BANKS-1:0] found;

  genvar bank, n;
  generate
    if (DEPTH < 2 || DEPTH == BANK_DEPTH + 1 || WORDS != 1 << WORD_W) begin : g_bad_size
      sq_error_WORDS_must_be_a_power_of_two_and_each_bank_at_least_2_deep error ();
    end

    for (bank = 0; bank < BANKS; bank = bank + 1) begin : g_bank
      localparam integer SIZE = bank == 0 ? BANK_DEPTH : DEPTH - BANK_DEPTH, W = $clog2(SIZE);
      for (n = 0; n < WORDS; n = n + 1) begin : g_word
        localparam [ROW_W+WORD_W-1:0] PLACE = n, MASK = WORDS[ROW_W+WORD_W-1:0] - 1'b1;
        wire writes = write && (write_at & MASK) == PLACE && (BANKS == 1 || write_row[ROW_W-1] == (bank == 1));
        reg [31:0] read;
        if (SINGLE_PORT != 0) begin : g_one_port
          (* ram_style = "huge" *) reg [31:0] ram[0:SIZE-1];
          wire [W-1:0] at = write ? write_row[W-1:0] : read_at[W-1:0];
          always @(posedge clk)
            if (writes) ram[at] <= word;
            else read <= ram[at];
        end else begin : g_two_ports
          (* no_rw_check *) reg [31:0] ram[0:SIZE-1];
          always @(posedge clk) begin
            if (writes) ram[write_row[W-1:0]] <= word;
            read <= ram[read_at[W-1:0]];
          end
        end
        assign found[32*(bank*WORDS+n)+:32] = read;
      end
    end

    if (BANKS == 1) begin : g_whole
      always @(posedge clk) row <= found;
    end else begin : g_either
      reg upper;
      always @(posedge clk) begin
        upper <= read_at[ROW_W-1];
        row   <= upper ? found[32*WORDS+:32*WORDS] : found[0+:32*WORDS];
      end
    end
  endgenerate
endmodule

`default_nettype wire
