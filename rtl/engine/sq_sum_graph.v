// A pipelined graph of three-input adders, wired by a table, in which sums that several outputs need are shared.
//
// Every node is an unsigned number. Node 0 is zero and node i + 1 is input word i. The adders follow, from the
// next multiple of 64. Each reads nodes of the level before its own; one with a single operand is a delay.
//
// Records, the first lowest, and their fields from the lowest:
//   operand  32 bits: node (19), negate (1), shift (6), how many of the node's bits to take (6)
//   ADDERS   128 bits: three operands as sq_add3 takes them, width (8), level (8), operands in use (8), spare (8)
//   ROOTS    an operand for each output
//
// Level n's registers load when enable[n] is set. One x a clock.
`default_nettype none

module sq_sum_graph #(
    parameter integer INPUTS  = 2,           // words in x
    parameter integer WORD_W  = 1,           // bits a word
    parameter integer OUTPUTS = 1,           // sums in y
    parameter integer SUM_W   = 2,           // bits a sum; any more are dropped
    parameter integer LEVELS  = 1,           // bits of `enable`
    parameter integer NODES   = 1,           // records in ADDERS
    parameter [63:0]  FAMILY  = "portable",  // or "xc7", for three-input adders from primitives
    // See above. The defaults add the two words.
    parameter ADDERS = 128'h00020002_04000000_04000002_04000001,
    parameter [OUTPUTS*32-1:0] ROOTS = 32'h08000040
) (
    /* verilator lint_off UNUSEDSIGNAL */  // which of these, and which bits of the nodes, depends on the table
    input  wire                     clk,
    input  wire [       LEVELS-1:0] enable,
    input  wire [INPUTS*WORD_W-1:0] x,
    output wire [OUTPUTS*SUM_W-1:0] y
);
  localparam integer BANK = 64;  // The tools copy a parameter each time they read it, so ADDERS is cut up first.
  localparam integer WORD_BANKS = INPUTS / BANK + 1;
  localparam integer BANKS = WORD_BANKS + (NODES + BANK - 1) / BANK;

  genvar b, n;
  generate
    for (b = 0; b < BANKS; b = b + 1) begin : g_bank
      if (b < WORD_BANKS) begin : g
        for (n = 0; n < BANK && b * BANK + n <= INPUTS; n = n + 1) begin : g_node
          wire [WORD_W-1:0] q = b + n == 0 ? {WORD_W{1'b0}} : x[(b*BANK+n+INPUTS-1)%INPUTS*WORD_W+:WORD_W];
        end
      end else begin : g
        localparam integer FIRST = (b - WORD_BANKS) * BANK;
        localparam integer HERE = NODES - FIRST < BANK ? NODES - FIRST : BANK;
        localparam [HERE*128-1:0] RECORDS = ADDERS[FIRST*128+:HERE*128];
        for (n = 0; n < HERE; n = n + 1) begin : g_node
          localparam [127:0] R = RECORDS[n*128+:128];
          localparam integer W = {24'd0, R[103:96]}, LEVEL = {24'd0, R[111:104]};
          reg [W-1:0] q;
          if (R[119:112] == 1) begin : g_delay
            always @(posedge clk) if (enable[LEVEL]) q <= g_bank[R[18:6]].g.g_node[R[5:0]].q[W-1:0];
          end else begin : g_add
            localparam integer A_W = {26'd0, R[31:26]}, B_W = {26'd0, R[63:58]}, C_W = {26'd0, R[95:90]};
            wire [W-1:0] d;
            sq_add3 #(
                .A_W(A_W), .A_SHIFT({26'd0, R[25:20]}),
                .B_W(B_W), .B_SHIFT({26'd0, R[57:52]}), .B_NEGATE({31'd0, R[51]}),
                .C_W(C_W), .C_SHIFT({26'd0, R[89:84]}), .C_NEGATE({31'd0, R[83]}),
                .Y_W(W), .FAMILY(R[119:112] == 3 ? FAMILY : "portable")
            ) add (
                .a(g_bank[R[18:6]].g.g_node[R[5:0]].q[A_W-1:0]),
                .b(g_bank[R[50:38]].g.g_node[R[37:32]].q[B_W-1:0]),
                .c(g_bank[R[82:70]].g.g_node[R[69:64]].q[C_W-1:0]),
                .y(d)
            );
            always @(posedge clk) if (enable[LEVEL]) q <= d;
          end
        end
      end
    end

    for (n = 0; n < OUTPUTS; n = n + 1) begin : g_output
      localparam [31:0] R = ROOTS[n*32+:32];
      localparam integer W = {26'd0, R[31:26]};
      wire [SUM_W+W-1:0] root = {{SUM_W{1'b0}}, g_bank[R[18:6]].g.g_node[R[5:0]].q[W-1:0]} << R[25:20];
      assign y[n*SUM_W+:SUM_W] = root[SUM_W-1:0];
    end
  endgenerate
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`default_nettype wire
