// One word of a constant table. Combinational: with a register straight after it, it may become block RAM.
//
// Up to 256 words are a `case`, which every tool reads as a ROM. More are logic: see sq_rom for those.
`default_nettype none
// verilator lint_off TIMESCALEMOD

// The case items for so many words, whose addresses start with the bits `high`.
`define SQ_WORDS_1(high) high: chosen = WORDS[high*WIDTH+:WIDTH];
`define SQ_WORDS_2(high) `SQ_WORDS_1({high, 1'b0}) `SQ_WORDS_1({high, 1'b1})
`define SQ_WORDS_4(high) `SQ_WORDS_2({high, 1'b0}) `SQ_WORDS_2({high, 1'b1})
`define SQ_WORDS_8(high) `SQ_WORDS_4({high, 1'b0}) `SQ_WORDS_4({high, 1'b1})
`define SQ_WORDS_16(high) `SQ_WORDS_8({high, 1'b0}) `SQ_WORDS_8({high, 1'b1})
`define SQ_WORDS_32(high) `SQ_WORDS_16({high, 1'b0}) `SQ_WORDS_16({high, 1'b1})
`define SQ_WORDS_64(high) `SQ_WORDS_32({high, 1'b0}) `SQ_WORDS_32({high, 1'b1})
`define SQ_WORDS_128(high) `SQ_WORDS_64({high, 1'b0}) `SQ_WORDS_64({high, 1'b1})
`define SQ_CHOOSE(items) always @* (* rom_style = STYLE *) case (address) items default: chosen = {WIDTH{1'bx}}; endcase

module sq_table #(
    parameter integer WIDTH = 8,  // bits a word
    parameter integer DEPTH = 4,  // words
    parameter [DEPTH*WIDTH-1:0] CONTENTS = 'h1b2d4e87,  // word 0 lowest
    /* verilator lint_off UNUSEDPARAM */  // Only synthesis reads attributes.
    parameter STYLE = "auto"  // or "block", to insist on block RAM
    /* verilator lint_on UNUSEDPARAM */
) (
    input  wire [(DEPTH > 1 ? $clog2(DEPTH) : 1)-1:0] address,
    output wire [                          WIDTH-1:0] word
);
  localparam integer ADDRESS_W = $clog2(DEPTH), SPARE = (1 << ADDRESS_W) - DEPTH;

  generate
    if (DEPTH == 1) begin : g_constant
      wire unused = address;
      assign word = CONTENTS;
    end else if (DEPTH > 256) begin : g_logic
      assign word = CONTENTS[address*WIDTH+:WIDTH];
    end else begin : g_case
      localparam [(WIDTH<<ADDRESS_W)-1:0] WORDS = {{SPARE{{WIDTH{1'bx}}}}, CONTENTS};
      (* rom_style = STYLE *) reg [WIDTH-1:0] chosen;
      assign word = chosen;

      /* verilator coverage_off */  // The items are data.
      case (ADDRESS_W)
        1: begin : g_2 `SQ_CHOOSE(`SQ_WORDS_1(1'b0) `SQ_WORDS_1(1'b1)) end
        2: begin : g_4 `SQ_CHOOSE(`SQ_WORDS_2(1'b0) `SQ_WORDS_2(1'b1)) end
        3: begin : g_8 `SQ_CHOOSE(`SQ_WORDS_4(1'b0) `SQ_WORDS_4(1'b1)) end
        4: begin : g_16 `SQ_CHOOSE(`SQ_WORDS_8(1'b0) `SQ_WORDS_8(1'b1)) end
        5: begin : g_32 `SQ_CHOOSE(`SQ_WORDS_16(1'b0) `SQ_WORDS_16(1'b1)) end
        6: begin : g_64 `SQ_CHOOSE(`SQ_WORDS_32(1'b0) `SQ_WORDS_32(1'b1)) end
        7: begin : g_128 `SQ_CHOOSE(`SQ_WORDS_64(1'b0) `SQ_WORDS_64(1'b1)) end
        default: begin : g_256 `SQ_CHOOSE(`SQ_WORDS_128(1'b0) `SQ_WORDS_128(1'b1)) end
      endcase
      /* verilator coverage_on */
    end
  endgenerate
endmodule

`undef SQ_WORDS_1
`undef SQ_WORDS_2
`undef SQ_WORDS_4
`undef SQ_WORDS_8
`undef SQ_WORDS_16
`undef SQ_WORDS_32
`undef SQ_WORDS_64
`undef SQ_WORDS_128
`undef SQ_CHOOSE
`default_nettype wire
