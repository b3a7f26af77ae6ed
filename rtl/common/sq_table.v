// One word of a constant table. Combinational: with a register straight after it, it may become block RAM.
`default_nettype none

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
  // The tools copy a parameter each time that they read from it, so a long one is cut up twice first.
  localparam integer PAGE = 16, CHAPTER = 512;  // words

  genvar c, p;
  generate
    if (DEPTH == 1) begin : g_constant
      wire unused = address;
      assign word = CONTENTS;
    end else begin : g_memory
      (* rom_style = STYLE *) reg [WIDTH-1:0] words[0:DEPTH-1];
      assign word = words[address];

      for (c = 0; c < DEPTH; c = c + CHAPTER) begin : g_chapter
        localparam integer IN_CHAPTER = DEPTH - c < CHAPTER ? DEPTH - c : CHAPTER;
        localparam [IN_CHAPTER*WIDTH-1:0] CHAPTER_BITS = CONTENTS[c*WIDTH+:IN_CHAPTER*WIDTH];
        for (p = 0; p < IN_CHAPTER; p = p + PAGE) begin : g_page
          localparam integer IN_PAGE = IN_CHAPTER - p < PAGE ? IN_CHAPTER - p : PAGE;
          localparam [IN_PAGE*WIDTH-1:0] BITS = CHAPTER_BITS[p*WIDTH+:IN_PAGE*WIDTH];
          if (IN_PAGE == PAGE) begin : g_whole
            // Written out, because Yosys's time grows with the square of the loop iterations in a module.
            initial begin
              words[c+p+0] = BITS[0*WIDTH+:WIDTH]; words[c+p+1] = BITS[1*WIDTH+:WIDTH];
              words[c+p+2] = BITS[2*WIDTH+:WIDTH]; words[c+p+3] = BITS[3*WIDTH+:WIDTH];
              words[c+p+4] = BITS[4*WIDTH+:WIDTH]; words[c+p+5] = BITS[5*WIDTH+:WIDTH];
              words[c+p+6] = BITS[6*WIDTH+:WIDTH]; words[c+p+7] = BITS[7*WIDTH+:WIDTH];
              words[c+p+8] = BITS[8*WIDTH+:WIDTH]; words[c+p+9] = BITS[9*WIDTH+:WIDTH];
              words[c+p+10] = BITS[10*WIDTH+:WIDTH]; words[c+p+11] = BITS[11*WIDTH+:WIDTH];
              words[c+p+12] = BITS[12*WIDTH+:WIDTH]; words[c+p+13] = BITS[13*WIDTH+:WIDTH];
              words[c+p+14] = BITS[14*WIDTH+:WIDTH]; words[c+p+15] = BITS[15*WIDTH+:WIDTH];
            end
          end else begin : g_rest
            integer i;
            initial for (i = 0; i < IN_PAGE; i = i + 1) words[c+p+i] = BITS[i*WIDTH+:WIDTH];
          end
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
