// Turns the array's sums into bytes, and packs those into words. Each sum of a pixel has its own entry of constants.
//
//   total = sum x multiplier + offset, plus the total before it if the entry `joins` that
//   code  = clip(((total + (total < 0 ? 0 : nudge)) >> shift) + PIVOT, 0, HIGH)
//   byte  = the code's low or high byte, or the table's entry for it; only if the entry `gives` one
//
// An entry is four words: the multiplier's digits; the nudge; and {high, gives, joins, shift[5:0], offset[49:0]}.
//
// Latency: 18 clocks from the `due` of a word's last sum. Rate: one sum a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_requantise #(
    parameter integer SUM_W   = 26,  // bits a sum
    parameter integer ENTRIES = 8,   // of constants
    parameter integer TABLE   = 16   // bytes of the table: a power of two, from 8 to 65,536
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [      7:0] command,
    input  wire [     23:0] value,
    input  wire             start,
    input  wire             write_constants,
    input  wire             write_table,
    input  wire [     21:0] write_at,
    input  wire [     31:0] write_word,
    input  wire             due,              // a sum comes in two clocks
    input  wire             due_last,         // and it is a pixel's last
    input  wire [SUM_W-1:0] sum,
    output wire             soon,             // a word comes in four clocks
    output wire             valid,
    output wire             ends_pixel,
    output reg  [     31:0] word,
    output wire             busy
);
  `include "sq_overlay.vh"

  localparam integer DIGITS = 15, TOTAL_W = 50, NUDGE_W = 30, ENTRY_W = $clog2(ENTRIES), TABLE_W = $clog2(TABLE);

  reg [ENTRY_W-1:0] constants;
  reg [15:0] high;
  reg [7:0] pivot;
  reg ties_to_even, wraps, looks_up;

  always @(posedge clk)
    case (command)
      CONSTANTS: constants <= value[ENTRY_W-1:0];
      HIGH: high <= value[15:0];
      PIVOT: pivot <= value[7:0];
      MODE: {ties_to_even, wraps, looks_up} <= {value[TIES_TO_EVEN], value[WRAPS], value[LOOKS_UP]};
      default: ;
    endcase

  // A number in a name or an index is the clock on which the value is there, counted from its sum's `due`.
  reg [7:1] dues;
  reg [18:1] lasts;
  reg [17:8] gives, highs;
  reg [18:9] fills;
  reg [1:0] bytes_held;

  // Each part of an entry is read two clocks before it is needed.
  reg [ENTRY_W-1:0] entry_0, entry_5, entry_7;
  wire [31:0] digits_2, nudge_9;
  wire [63:0] rest_7;
  wire [ENTRY_W-1:0] write_entry = write_at[2+:ENTRY_W];

  always @(posedge clk) begin
    if (start || due) entry_0 <= start || due_last ? constants : entry_0 + 1'b1;
    if (start || dues[5]) entry_5 <= start || lasts[5] ? constants : entry_5 + 1'b1;
    if (start || dues[7]) entry_7 <= start || lasts[7] ? constants : entry_7 + 1'b1;
  end

  sq_overlay_ram #(.DEPTH(ENTRIES)) multipliers (
      .clk(clk), .write(write_constants && write_at[1:0] == 0), .write_at(write_entry), .word(write_word),
      .read_at(entry_0), .row(digits_2)
  );
  sq_overlay_ram #(.DEPTH(ENTRIES)) nudges (
      .clk(clk), .write(write_constants && write_at[1:0] == 1), .write_at(write_entry), .word(write_word),
      .read_at(entry_7), .row(nudge_9)
  );
  sq_overlay_ram #(.WORDS(2), .DEPTH(ENTRIES)) offsets (
      .clk(clk), .write(write_constants && write_at[1]), .write_at({write_entry, write_at[0]}), .word(write_word),
      .read_at(entry_5), .row(rest_7)
  );

  wire [TOTAL_W-1:0] offset_7, product_7;
  wire [5:0] shift_7;
  wire joins_7, gives_7, high_7;
  assign {high_7, gives_7, joins_7, shift_7, offset_7} = rest_7[TOTAL_W+8:0];

  sq_overlay_multiply #(.X_W(SUM_W), .DIGITS(DIGITS), .PRODUCT_W(TOTAL_W)) multiply (
      .clk(clk), .x(sum), .digits(digits_2[2*DIGITS-1:0]), .product(product_7)
  );

  reg [TOTAL_W-1:0] term_8, total_9, nudged_10;
  reg [5:0] shift_8, shift_9, shift_10;
  reg [3:0] shift_11;
  reg [1:0] shift_12;
  reg joins_8;

  always @(posedge clk) begin
    term_8 <= product_7 + offset_7;
    total_9 <= joins_8 ? total_9 + term_8 : term_8;
    nudged_10 <= total_9[TOTAL_W-1] ? total_9 : total_9 + {{(TOTAL_W - NUDGE_W) {1'b0}}, nudge_9[NUDGE_W-1:0]};
    {joins_8, shift_8, shift_9, shift_10} <= {joins_7, shift_7, shift_8, shift_9};
    {shift_11, shift_12} <= {shift_10[3:0], shift_11[1:0]};
  end

  wire [33:0] shifted_11;
  wire [21:0] shifted_12;
  wire [16:0] shifted_13;
  wire inexact_13, overflowed_13;
  sq_overlay_shift #(.IN_W(TOTAL_W - 1), .OUT_W(31), .STEP(16)) by_16 (
      .clk(clk), .times(shift_10[5:4]), .x({2'b00, nudged_10}), .y(shifted_11)
  );
  sq_overlay_shift #(.IN_W(31), .OUT_W(19), .STEP(4)) by_4 (
      .clk(clk), .times(shift_11[3:2]), .x(shifted_11), .y(shifted_12)
  );
  sq_overlay_shift #(.IN_W(19), .OUT_W(16), .STEP(1)) by_1 (
      .clk(clk), .times(shift_12), .x(shifted_12), .y({inexact_13, overflowed_13, shifted_13})
  );

  wire odd_13 = shifted_13[0] && (inexact_13 || !ties_to_even);
  reg [17:0] code_14;
  reg [15:0] code_15;
  reg [7:0] byte_16, byte_17;
  reg [1:0] place_16, place_17;
  reg overflowed_14, negative_14;
  wire below_14 = !wraps && (overflowed_14 ? negative_14 : code_14[17]);
  wire above_14 = !wraps && (overflowed_14 || code_14[16:0] > {1'b0, high});

  wire [31:0] entries_17;
  sq_overlay_ram #(.DEPTH(TABLE / 4)) lookup (
      .clk(clk), .write(write_table), .write_at(write_at[TABLE_W-3:0]), .word(write_word),
      .read_at(code_15[TABLE_W-1:2]), .row(entries_17)
  );

  always @(posedge clk) begin
    code_14 <= {shifted_13[16], shifted_13[16:1], odd_13} + {10'd0, pivot};
    {overflowed_14, negative_14} <= {overflowed_13, shifted_13[16]};
    code_15 <= below_14 ? 16'd0 : above_14 ? high : code_14[15:0];
    byte_16 <= highs[15] ? code_15[15:8] : code_15[7:0];
    {byte_17, place_16, place_17} <= {byte_16, code_15[1:0], place_16};
    if (gives[17]) word <= {looks_up ? entries_17[8*place_17+:8] : byte_17, word[31:8]};

    dues <= {dues[6:1], due};
    lasts <= {lasts[17:1], due_last};
    gives <= {gives[16:8], dues[7] && gives_7};
    highs <= {highs[16:8], high_7};
    fills <= {fills[17:9], gives[8] && &bytes_held};
    bytes_held <= start ? 2'd0 : bytes_held + {1'b0, gives[8]};
    if (rst) {dues, gives, fills} <= 0;
  end

  wire unused = &{value, write_at, digits_2, nudge_9, rest_7, highs[17]};
  assign {soon, valid, ends_pixel} = {fills[14], fills[18], lasts[18]};
  assign busy = dues != 0 || gives[8] || fills != 0;
endmodule

`default_nettype wire
