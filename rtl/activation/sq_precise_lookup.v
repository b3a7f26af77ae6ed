// The tail of the sigmoid, sigmoid(-|x|), or its derivative, from one table over |x|: the small choice for
// coarse formats. The table is worked out at elaboration, and is rounded to the nearest step. Where x has
// finer bits than the table, an entry holds the value at the middle of its interval.
//
// `tail` and `lift` are as sq_precise describes them. Latency: PIPELINE * 2. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_precise_lookup #(
    parameter integer DERIVATIVE = 0,  // 0 for the sigmoid, 1 for its derivative
    parameter integer IN_W       = 8,  // input bits
    parameter integer IN_FRAC    = 4,  // input fraction bits
    parameter integer OUT_FRAC   = 8,  // output fraction bits
    parameter integer PIPELINE   = 0   // 0 is combinational, 1 is pipelined
) (
    input  wire                clk,
    input  wire                ce,
    input  wire [    IN_W-1:0] x,
    output wire                negative,
    output wire [OUT_FRAC-1:0] tail,
    output wire                lift
);

  `include "sq_precise.vh"

  localparam FRAC = sq_lookup_frac(DERIVATIVE, IN_FRAC, OUT_FRAC);
  localparam WIDTH = sq_lookup_width(DERIVATIVE, IN_W, IN_FRAC, OUT_FRAC);
  localparam CUT = FRAC < IN_FRAC;
  localparam ENTRIES = 1 << WIDTH;
  localparam WORD_W = OUT_FRAC + 1;
  localparam [127:0] ONE = 128'd1 << 48;  // The arithmetic below has 48 fraction bits.

  // e^(2^-frac), by its series.
  function [127:0] growth(input integer frac);
    reg [127:0] term, k;
    begin
      growth = 0;
      term = ONE;
      for (k = 1; term != 0; k = k + 1) begin
        growth = growth + term;
        term = (term << 2 >> frac + 2) / k;
      end
    end
  endfunction

  // {tail, lift} for each |x| in the table, and then for the first one past its end.
  function [(ENTRIES+1)*WORD_W-1:0] contents(input [127:0] first, input [127:0] step);
    reg [127:0] exponential, curve;
    integer entry;
    begin
      exponential = first;
      for (entry = 0; entry <= ENTRIES; entry = entry + 1) begin
        curve = ONE * ONE / (ONE + exponential);
        if (DERIVATIVE != 0) curve = curve * (ONE - curve) >> 48;
        curve = (curve << OUT_FRAC) + ONE / 2 >> 48;
        if (DERIVATIVE != 0) curve = 2 * curve;
        else if (curve != 0) curve = 2 * curve - 1;
        contents[entry*WORD_W+:WORD_W] = curve[WORD_W-1:0];
        exponential = exponential * step >> 48;
      end
    end
  endfunction

  localparam [(ENTRIES+1)*WORD_W-1:0] CONTENTS = contents(CUT ? growth(FRAC + 1) : ONE, growth(FRAC));

  wire sign, beyond;
  wire [WIDTH-1:0] bits;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (WIDTH),
      .FRAC   (FRAC)
  ) align (.x(x), .negative(sign), .bits(bits), .beyond(beyond));

  // Ones' complement suits intervals; exact points need the true magnitude.
  wire [WIDTH:0] magnitude;

  sq_increment #(
      .WIDTH(WIDTH + 1),
      .CHAIN(WIDTH > 5 ? 1 : 0)
  ) negate (.a({1'b0, bits ^ {WIDTH{sign}}}), .carry(sign && !CUT), .sum(magnitude));

  wire [WIDTH-1:0] address;
  wire late_sign, past;

  sq_delay #(
      .WIDTH (WIDTH + 2),
      .CLOCKS(PIPELINE)
  ) locate (
      .clk(clk),
      .ce (ce),
      .d  ({sign, beyond || magnitude[WIDTH], magnitude[WIDTH-1:0]}),
      .q  ({late_sign, past, address})
  );

  wire [WORD_W-1:0] entry;

  sq_table #(
      .WIDTH   (WORD_W),
      .DEPTH   (ENTRIES),
      .CONTENTS(CONTENTS[0+:ENTRIES*WORD_W])
  ) entries (.address(address), .word(entry));

  wire [WORD_W-1:0] word = past ? CONTENTS[ENTRIES*WORD_W+:WORD_W] : entry;

  sq_delay #(
      .WIDTH (WORD_W + 1),
      .CLOCKS(PIPELINE)
  ) result (
      .clk(clk),
      .ce (ce),
      .d  ({late_sign, word[WORD_W-1:1], word[0] && late_sign}),
      .q  ({negative, tail, lift})
  );

endmodule

`default_nettype wire
