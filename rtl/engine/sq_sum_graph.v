// A pipelined graph of counters and adders, wired by tables. With the tables of squash_model.engine, each
// output is a constant plus a weighted sum of the inputs, and sums that several outputs need are made once.
//
// Every node is an unsigned number. The first nodes are the sources: the input words (word 0 is zero and
// word i + 1 is input i) or, if COUNTERS > 0, counters of chosen input bits. The adders follow, from the next
// multiple of 64. A counter sees other bits in each phase, so x must stand for PHASES clocks.
//
// Records, first record lowest and first field lowest:
//   operand        32 bits: node (19), negate (1), shift (6), the node's width (6)
//   COUNTER_TABLE  256 bits a phase: twelve bit numbers (20 each), their inversions (12), greatest count (4)
//   ADDER_TABLE    128 bits: three operands, width (8), level (8), operands in use (8), spare (8)
//   ROOT_TABLE     an operand for each output
//
// Latency LEVELS clocks: level n's registers load when enable[n] is set. One x, or one phase, a clock.
`default_nettype none

module sq_sum_graph #(
    parameter integer INPUTS   = 2,           // words in x
    parameter integer DIGIT_W  = 1,           // bits a word
    parameter integer OUTPUTS  = 1,           // sums in y
    parameter integer SUM_W    = 2,           // bits a sum; any more are dropped
    parameter integer PHASES   = 1,           // clocks for each x, 1 to 4
    parameter integer LEVELS   = 1,           // levels of registers, of which counters take the first two
    parameter integer COUNTERS = 0,           // records in COUNTER_TABLE
    parameter integer ADDERS   = 1,           // records in ADDER_TABLE
    parameter [63:0]  FAMILY   = "portable",  // or "xc7", for three-input adders from primitives
    parameter COUNTER_TABLE = 256'd0,  // see above
    parameter ADDER_TABLE = 128'h00020002_04000000_04000002_04000001,  // see above
    parameter ROOT_TABLE = 32'h08000040  // see above
) (
    input  wire                      clk,
    /* verilator lint_off UNUSEDSIGNAL */  // which of these matter depends on the tables
    input  wire [        LEVELS-1:0] enable,
    input  wire [               1:0] phase,
    input  wire [INPUTS*DIGIT_W-1:0] x,
    /* verilator lint_on UNUSEDSIGNAL */
    output wire [ OUTPUTS*SUM_W-1:0] y
);
  // The tools copy a parameter each time they read it, so the tables are first cut into banks.
  localparam integer BANK = 64;
  localparam integer SOURCES = COUNTERS > 0 ? COUNTERS : INPUTS + 1;
  localparam integer SOURCE_BANKS = (SOURCES + BANK - 1) / BANK;
  localparam integer BANKS = SOURCE_BANKS + (ADDERS + BANK - 1) / BANK;
  localparam integer INDEX_W = $clog2((INPUTS + 1) * DIGIT_W);

  /* verilator lint_off UNUSEDSIGNAL */  // inputs whose weights are all zero, and bits above a node's range
  /* verilator lint_off UNUSEDPARAM */  // a bank of input words reads no table
  wire [(INPUTS+1)*DIGIT_W-1:0] in = {x, {DIGIT_W{1'b0}}};

  genvar b, n, p;
  generate
    for (b = 0; b < BANKS; b = b + 1) begin : g_bank
      localparam ADDS = b >= SOURCE_BANKS;
      localparam COUNTS = !ADDS && COUNTERS > 0;
      localparam integer FIRST = (ADDS ? b - SOURCE_BANKS : b) * BANK;
      localparam integer LEFT = (ADDS ? ADDERS : SOURCES) - FIRST;
      localparam integer NODES = LEFT < BANK ? LEFT : BANK;
      localparam integer RECORD_W = COUNTS ? 256 * PHASES : 128;
      localparam integer COUNTERS_W = COUNTS ? NODES * RECORD_W : 1, ADDERS_W = ADDS ? NODES * RECORD_W : 1;
      localparam [COUNTERS_W-1:0] COUNTER_BANK = COUNTER_TABLE[(COUNTS?FIRST*RECORD_W : 0)+:COUNTERS_W];
      localparam [ADDERS_W-1:0] ADDER_BANK = ADDER_TABLE[(ADDS?FIRST*RECORD_W : 0)+:ADDERS_W];

      for (n = 0; n < NODES; n = n + 1) begin : g_node
        if (ADDS) begin : g
          localparam [127:0] R = ADDER_BANK[n*128+:128];
          localparam integer W = {24'd0, R[103:96]}, LEVEL = {24'd0, R[111:104]};
          reg [W-1:0] q;
          if (R[119:112] == 1) begin : g_delay
            always @(posedge clk) if (enable[LEVEL]) q <= g_bank[R[18:6]].g_node[R[5:0]].g.q;
          end else begin : g_add
            wire [W-1:0] d;
            sq_add3 #(
                .A_W({26'd0, R[31:26]}), .A_SHIFT({26'd0, R[25:20]}),
                .B_W({26'd0, R[63:58]}), .B_SHIFT({26'd0, R[57:52]}), .B_NEGATE({31'd0, R[51]}),
                .C_W({26'd0, R[95:90]}), .C_SHIFT({26'd0, R[89:84]}), .C_NEGATE({31'd0, R[83]}),
                .Y_W(W), .FAMILY(R[119:112] == 3 ? FAMILY : "portable")
            ) add (
                .a(g_bank[R[18:6]].g_node[R[5:0]].g.q),
                .b(g_bank[R[50:38]].g_node[R[37:32]].g.q),
                .c(R[119:112] == 3 ? g_bank[R[82:70]].g_node[R[69:64]].g.q : {R[95:90]{1'b0}}),
                .y(d)
            );
            always @(posedge clk) if (enable[LEVEL]) q <= d;
          end
        end else if (COUNTS) begin : g
          localparam [RECORD_W-1:0] R = COUNTER_BANK[n*RECORD_W+:RECORD_W];
          localparam integer W = R[255:252] > 1 ? $clog2(R[255:252] + 1) : 1;
          // The first phase's inversions wait until after the register, so that with one phase it is shared.
          for (p = 0; p < PHASES; p = p + 1) begin : g_phase
            localparam [255:0] P = R[p*256+:256];
            wire [11:0] bits = P[251:240] ^ R[251:240] ^ {
              in[P[220+:INDEX_W]], in[P[200+:INDEX_W]], in[P[180+:INDEX_W]], in[P[160+:INDEX_W]],
              in[P[140+:INDEX_W]], in[P[120+:INDEX_W]], in[P[100+:INDEX_W]], in[P[80+:INDEX_W]],
              in[P[60+:INDEX_W]], in[P[40+:INDEX_W]], in[P[20+:INDEX_W]], in[P[0+:INDEX_W]]
            };
          end
          reg  [ 11:0] picked;
          wire [  3:0] d;
          reg  [W-1:0] q;
          sq_count #(.ODD_BITS(R[255:252] > 6 ? 1 : 0)) count (.x(picked ^ R[251:240]), .y(d));
          always @(posedge clk) begin
            if (enable[0]) begin
              if (PHASES > 2 && phase[1])
                picked <= PHASES > 3 && phase[0] ? g_phase[3%PHASES].bits : g_phase[2%PHASES].bits;
              else picked <= PHASES > 1 && phase[0] ? g_phase[1%PHASES].bits : g_phase[0].bits;
            end
            if (enable[1]) q <= d[W-1:0];
          end
        end else begin : g
          wire [DIGIT_W-1:0] q = in[(FIRST+n)*DIGIT_W+:DIGIT_W];
        end
      end
    end

    for (n = 0; n < OUTPUTS; n = n + 1) begin : g_output
      localparam [31:0] R = ROOT_TABLE[n*32+:32];
      localparam integer W = {26'd0, R[31:26]};
      wire [SUM_W+W-1:0] root = {{SUM_W{1'b0}}, g_bank[R[18:6]].g_node[R[5:0]].g.q} << R[25:20];
      assign y[n*SUM_W+:SUM_W] = root[SUM_W-1:0];
    end
  endgenerate
  /* verilator lint_on UNUSEDPARAM */
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`default_nettype wire
