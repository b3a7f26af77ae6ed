// A pipelined graph of adders, wired by a table, in which sums that several outputs need are shared.
//
// Every node is an unsigned number. Node 0 is zero and node i + 1 is input word i. The adders follow, from the
// next multiple of 64. Each reads nodes of the level before its own; one with a single operand is a delay.
//
// ADDERS has a record for each adder, the first lowest, and ROOTS an operand for each output. The localparams
// below give their fields. A table too long for one vector goes on in more pages of NODES records. Each page's
// numbers start from the next multiple of 64 too.
//
// Level n's registers load when enable[n] is set. One x a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

// Of the operand at bit `at` of RECORD: a field as an integer, and the bits of the node that it takes.
`define SQ_FIELD(at, name, width) {{(32 - width) {1'b0}}, RECORD[at+name+:width]}
`define SQ_OPERAND(at) \
    g_page[`SQ_FIELD(at, BANK, BANK_W) < WORD_BANKS ? 0 : (`SQ_FIELD(at, BANK, BANK_W) - WORD_BANKS) / PAGE_BANKS] \
        .g_bank[RECORD[at+BANK+:BANK_W]].g.g_node[RECORD[at+NODE+:NODE_W]].q[`SQ_FIELD(at, BITS, BITS_W)-1:0]

module sq_sum_graph #(
    parameter integer INPUTS  = 2,           // words in x
    parameter integer WORD_W  = 1,           // bits a word
    parameter integer OUTPUTS = 1,           // sums in y
    parameter integer SUM_W   = 2,           // bits a sum; any more are dropped
    parameter integer LEVELS  = 1,           // bits of `enable`
    parameter integer NODES   = 1,           // records in each page
    parameter integer SLOTS   = 3,           // operands in each record: 3 for sq_add3, or 4 for sq_add4
    parameter [63:0]  FAMILY  = "portable",  // or "xc7", for three-input adders from primitives
    // See above. The defaults add the two words.
    parameter ADDERS = 128'h00020002_04000000_04000002_04000001,
    parameter [OUTPUTS*32-1:0] ROOTS = 32'h08000040,
    parameter integer PAGES = 1,  // ADDERS, and so many less one of these, whose records come first:
    parameter PAGE_1 = 0, PAGE_2 = 0, PAGE_3 = 0, PAGE_4 = 0, PAGE_5 = 0, PAGE_6 = 0, PAGE_7 = 0, PAGE_8 = 0,
    parameter PAGE_9 = 0, PAGE_10 = 0, PAGE_11 = 0, PAGE_12 = 0, PAGE_13 = 0, PAGE_14 = 0, PAGE_15 = 0
) (
    /* verilator lint_off UNUSEDSIGNAL */  // which of these, and which bits of the nodes, depends on the table
    input  wire                     clk,
    input  wire [       LEVELS-1:0] enable,
    input  wire [INPUTS*WORD_W-1:0] x,
    output wire [OUTPUTS*SUM_W-1:0] y
);
  // An operand's fields: where each starts, and its width.
  localparam integer NODE = 0, NODE_W = 6, BANK = 6, BANK_W = 13;  // together, the node's number
  localparam integer NEGATE = 19, SHIFT = 20, SHIFT_W = 6;
  localparam integer BITS = 26, BITS_W = 6;  // how many of the node's bits to take
  localparam integer OPERAND_W = 32;
  // An adder's: three operands as sq_add3 or sq_add4 takes them, a byte for each of the next three, and any fourth.
  localparam integer A = 0, B = 32, C = 64, WIDTH = 96, LEVEL = 104, OPERANDS = 112, D = 128;
  localparam integer ADDER_W = 32 + SLOTS * OPERAND_W;

  // The tools copy a parameter each time they read it, so a page is cut into banks first.
  localparam integer BANK_NODES = 1 << NODE_W, WORD_BANKS = INPUTS / BANK_NODES + 1;
  localparam integer PAGE_BANKS = (NODES + BANK_NODES - 1) / BANK_NODES;

  genvar p, b, n;
  generate
    for (p = 0; p < PAGES; p = p + 1) begin : g_page
      /* verilator lint_off WIDTH */  // the pages that are not in use are short
      /* verilator lint_off UNUSEDPARAM */  // there may be no adders
      localparam LATER =
          p == 1 ? PAGE_1 : p == 2 ? PAGE_2 : p == 3 ? PAGE_3 : p == 4 ? PAGE_4 : p == 5 ? PAGE_5 :
          p == 6 ? PAGE_6 : p == 7 ? PAGE_7 : p == 8 ? PAGE_8 : p == 9 ? PAGE_9 : p == 10 ? PAGE_10 :
          p == 11 ? PAGE_11 : p == 12 ? PAGE_12 : p == 13 ? PAGE_13 : p == 14 ? PAGE_14 : PAGE_15;
      localparam [NODES*ADDER_W:0] PAGE = p == 0 ? ADDERS : LATER;
      /* verilator lint_on UNUSEDPARAM */
      /* verilator lint_on WIDTH */
      localparam integer FIRST_BANK = WORD_BANKS + p * PAGE_BANKS;

      for (b = p == 0 ? 0 : FIRST_BANK; b < FIRST_BANK + PAGE_BANKS; b = b + 1) begin : g_bank
        if (b < WORD_BANKS) begin : g
          for (n = 0; n < BANK_NODES && b * BANK_NODES + n <= INPUTS; n = n + 1) begin : g_node
            wire [WORD_W-1:0] q = b + n == 0 ? {WORD_W{1'b0}} : x[(b*BANK_NODES+n+INPUTS-1)%INPUTS*WORD_W+:WORD_W];
          end
        end else begin : g
          localparam integer FIRST = (b - FIRST_BANK) * BANK_NODES;
          localparam integer HERE = NODES - FIRST < BANK_NODES ? NODES - FIRST : BANK_NODES;
          localparam [HERE*ADDER_W-1:0] RECORDS = PAGE[FIRST*ADDER_W+:HERE*ADDER_W];
          for (n = 0; n < HERE; n = n + 1) begin : g_node
            localparam [ADDER_W-1:0] RECORD = RECORDS[n*ADDER_W+:ADDER_W];
            reg [RECORD[WIDTH+:8]-1:0] q;
            if (RECORD[OPERANDS+:8] == 1) begin : g_delay
              always @(posedge clk) if (enable[`SQ_FIELD(0, LEVEL, 8)]) q <= `SQ_OPERAND(A);
            end else if (SLOTS == 4) begin : g_add4
              wire [RECORD[WIDTH+:8]-1:0] d;
              sq_add4 #(
                  .A_W(`SQ_FIELD(A, BITS, BITS_W)), .A_SHIFT(`SQ_FIELD(A, SHIFT, SHIFT_W)),
                  .B_W(`SQ_FIELD(B, BITS, BITS_W)), .B_SHIFT(`SQ_FIELD(B, SHIFT, SHIFT_W)),
                  .C_W(`SQ_FIELD(C, BITS, BITS_W)), .C_SHIFT(`SQ_FIELD(C, SHIFT, SHIFT_W)),
                  .D_W(`SQ_FIELD(D, BITS, BITS_W)), .D_SHIFT(`SQ_FIELD(D, SHIFT, SHIFT_W)),
                  .B_INVERT(`SQ_FIELD(B, NEGATE, 1)), .C_INVERT(`SQ_FIELD(C, NEGATE, 1)),
                  .D_INVERT(`SQ_FIELD(D, NEGATE, 1)), .Y_W(`SQ_FIELD(0, WIDTH, 8)),
                  .PAIR(RECORD[OPERANDS+:8] == 2 ? 1 : 0)
              ) add (.a(`SQ_OPERAND(A)), .b(`SQ_OPERAND(B)), .c(`SQ_OPERAND(C)), .d(`SQ_OPERAND(D)), .y(d));
              always @(posedge clk) if (enable[`SQ_FIELD(0, LEVEL, 8)]) q <= d;
            end else begin : g_add
              wire [RECORD[WIDTH+:8]-1:0] d;
              sq_add3 #(
                  .A_W(`SQ_FIELD(A, BITS, BITS_W)), .A_SHIFT(`SQ_FIELD(A, SHIFT, SHIFT_W)),
                  .B_W(`SQ_FIELD(B, BITS, BITS_W)), .B_SHIFT(`SQ_FIELD(B, SHIFT, SHIFT_W)),
                  .C_W(`SQ_FIELD(C, BITS, BITS_W)), .C_SHIFT(`SQ_FIELD(C, SHIFT, SHIFT_W)),
                  .B_NEGATE(`SQ_FIELD(B, NEGATE, 1)), .C_NEGATE(`SQ_FIELD(C, NEGATE, 1)),
                  .Y_W(`SQ_FIELD(0, WIDTH, 8)), .FAMILY(RECORD[OPERANDS+:8] == 3 ? FAMILY : "portable")
              ) add (.a(`SQ_OPERAND(A)), .b(`SQ_OPERAND(B)), .c(`SQ_OPERAND(C)), .y(d));
              always @(posedge clk) if (enable[`SQ_FIELD(0, LEVEL, 8)]) q <= d;
            end
          end
        end
      end
    end

    for (n = 0; n < OUTPUTS; n = n + 1) begin : g_output
      localparam [OPERAND_W-1:0] RECORD = ROOTS[n*OPERAND_W+:OPERAND_W];
      wire [SUM_W+`SQ_FIELD(A, BITS, BITS_W)-1:0] root = {{SUM_W{1'b0}}, `SQ_OPERAND(A)} << RECORD[SHIFT+:SHIFT_W];
      assign y[n*SUM_W+:SUM_W] = root[SUM_W-1:0];
    end
  endgenerate
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`undef SQ_FIELD
`undef SQ_OPERAND
`default_nettype wire
