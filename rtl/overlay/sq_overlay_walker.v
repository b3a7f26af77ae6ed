// Walks one pass of a layer, and gives the address of each row of inputs and of its weights.
//
//   for each row, column and group of LANES sums:  for each tap row, tap column and word of channels:  one step
//
// A tap outside the map reads the pixel at PAD. A group takes at least LANES clocks, in which the one before it leaves.
// Every loop is counted, so a pass ends whatever the registers hold.
//
// Latency: a step's `address` comes 4 clocks after it, `weights_at` 5, and its flags 7. Rate: one step a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_walker #(
    parameter integer LANES     = 4,  // sums a group
    parameter integer ADDRESS_W = 6,  // bits of a row's address in the main memory
    parameter integer WEIGHTS_W = 4   // bits of a row's address in the weights' memory
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire [          7:0] command,     // 0 between commands
    input  wire [         23:0] value,
    input  wire                 start,
    input  wire                 pause,       // take no step on this clock
    output reg  [ADDRESS_W-1:0] address,
    output reg  [WEIGHTS_W-1:0] weights_at,
    output wire                 valid,
    output wire                 first,       // of a group's steps
    output wire                 last,        // of a group's steps, and valid
    output wire                 ends_pixel,  // with `last`
    output wire                 busy
);
  `include "sq_overlay.vh"

  // An offset has one more bit than an address, so those before the map compare as beyond it.
  localparam integer OFFSET_W = ADDRESS_W + 1, COUNT_W = ADDRESS_W < 12 ? ADDRESS_W : 12;
  localparam integer FRACTION_W = 3;  // of GROUP_STEP: up to 8 groups may read the same word of channels
  localparam [COUNT_W-1:0] ONE = 1;

  reg [COUNT_W-1:0] words, tap_columns, tap_rows, groups, columns, rows;
  reg [OFFSET_W-1:0] top, left, bottom, right, tap_column_step, tap_row_step, column_step, row_step;
  reg [ADDRESS_W-1:0] source, pad;
  reg [WEIGHTS_W-1:0] weights;
  reg [FRACTION_W:0] group_step;
  reg same_weights;
  wire unused = &value;

  always @(posedge clk)
    case (command)
      WORDS: words <= value[COUNT_W-1:0];
      TAP_COLUMNS: tap_columns <= value[COUNT_W-1:0];
      TAP_ROWS: tap_rows <= value[COUNT_W-1:0];
      GROUPS: groups <= value[COUNT_W-1:0];
      COLUMNS: columns <= value[COUNT_W-1:0];
      ROWS: rows <= value[COUNT_W-1:0];
      SOURCE: source <= value[ADDRESS_W-1:0];
      PAD: pad <= value[ADDRESS_W-1:0];
      TOP: top <= value[OFFSET_W-1:0];
      LEFT: left <= value[OFFSET_W-1:0];
      BOTTOM: bottom <= value[OFFSET_W-1:0];
      RIGHT: right <= value[OFFSET_W-1:0];
      TAP_COLUMN_STEP: tap_column_step <= value[OFFSET_W-1:0];
      TAP_ROW_STEP: tap_row_step <= value[OFFSET_W-1:0];
      GROUP_STEP: group_step <= value[FRACTION_W:0];
      COLUMN_STEP: column_step <= value[OFFSET_W-1:0];
      ROW_STEP: row_step <= value[OFFSET_W-1:0];
      WEIGHTS: weights <= value[WEIGHTS_W-1:0];
      MODE: same_weights <= value[SAME_WEIGHTS];
      default: ;
    endcase

  reg idle, begins_group;
  reg [LANES-2:0] leaving;  // a one for each clock until the last group has left
  wire [5:0] ends;  // each loop is on its last step, the innermost lowest
  // Kept, or synthesis chains each loop's enable to the one inside it, which limits the clock.
  (* keep *) wire ends_group, ends_row, step;
  assign {ends_group, ends_row} = {&ends[2:0], &ends[4:3]};
  assign step = !idle && !pause && !(ends_group && leaving[0]);

  wire [COUNT_W-1:0] word;
  wire [COUNT_W+FRACTION_W-1:0] group;
  wire [OFFSET_W-1:0] tap_column, tap_row, column, row;

  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(COUNT_W)) each_word (
      .clk(clk), .restart(idle), .step(step), .limit(words),
      .first({COUNT_W{1'b0}}), .stride(ONE), .at(word), .last(ends[0])
  );
  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(OFFSET_W)) each_tap_column (
      .clk(clk), .restart(idle), .step(step && ends[0]), .limit(tap_columns),
      .first({OFFSET_W{1'b0}}), .stride(tap_column_step), .at(tap_column), .last(ends[1])
  );
  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(OFFSET_W)) each_tap_row (
      .clk(clk), .restart(idle), .step(step && &ends[1:0]), .limit(tap_rows),
      .first({OFFSET_W{1'b0}}), .stride(tap_row_step), .at(tap_row), .last(ends[2])
  );
  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(COUNT_W + FRACTION_W)) each_group (
      .clk(clk), .restart(idle), .step(step && ends_group), .limit(groups),
      .first({(COUNT_W + FRACTION_W) {1'b0}}), .stride({{(COUNT_W - 1) {1'b0}}, group_step}), .at(group), .last(ends[3])
  );
  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(OFFSET_W)) each_column (
      .clk(clk), .restart(idle), .step(step && ends_group && ends[3]), .limit(columns),
      .first(left), .stride(column_step), .at(column), .last(ends[4])
  );
  sq_overlay_loop #(.COUNT_W(COUNT_W), .WIDTH(OFFSET_W)) each_row (
      .clk(clk), .restart(idle), .step(step && ends_group && ends_row), .limit(rows),
      .first(top), .stride(row_step), .at(row), .last(ends[5])
  );

  always @(posedge clk) begin
    idle <= rst || (idle ? !start : step && ends_group && ends_row && ends[5]);
    leaving <= idle ? 0 : step && ends_group ? ~0 : leaving >> 1;
    if (idle || step) begins_group <= idle || ends_group;
  end

  // The address: (SOURCE + down + across, or PAD) + channel.
  reg [OFFSET_W-1:0] down, across;
  reg [COUNT_W-1:0] channel_1, channel_2, channel_3;
  reg [ADDRESS_W-1:0] offset, pixel;
  reg in_rows, in_columns;
  wire [ADDRESS_W+COUNT_W-1:0] channel = {{ADDRESS_W{1'b0}}, channel_3};
  wire unused_bits = &{group[FRACTION_W-1:0], channel[ADDRESS_W+:COUNT_W]};

  always @(posedge clk) begin
    down <= row + tap_row;
    across <= column + tap_column;
    channel_1 <= group[FRACTION_W+:COUNT_W] + word;

    in_rows <= down <= bottom;
    in_columns <= across <= right;
    offset <= down[ADDRESS_W-1:0] + across[ADDRESS_W-1:0];
    channel_2 <= channel_1;

    pixel <= in_rows && in_columns ? source + offset : pad;
    channel_3 <= channel_2;

    address <= pixel + channel[ADDRESS_W-1:0];
  end

  // Bit n is for the step of n clocks ago.
  reg [7:1] steps, firsts, lasts, pixels;
  always @(posedge clk) begin
    steps  <= rst ? 0 : {steps[6:1], step};
    lasts  <= rst ? 0 : {lasts[6:1], step && ends_group};
    firsts <= {firsts[6:1], begins_group};
    pixels <= {pixels[6:1], ends[3]};
    if (start || (lasts[5] && pixels[5])) weights_at <= weights;
    else if (same_weights ? lasts[5] : steps[5]) weights_at <= weights_at + 1'b1;
  end

  assign {valid, first, last, ends_pixel} = {steps[7], firsts[7], lasts[7], pixels[7]};
  assign busy = !idle || steps != 0;
endmodule

`default_nettype wire
