// The serial engine's first step: many counters, each of twelve input bits that a table picks.
//
// A counter picks other bits in each phase, so x must stand for PHASES clocks. Counters come in groups of
// eight, and a group has 96 picks: the 32 bits of each of sq_popcount's p, q and r. The tables hold each group's
// picks for phase 0, lowest, then those for phase 1, and so on. Bit number 0 is the constant zero, and number
// i + 1 is x[i].
//
// Each count is four bits of y. Latency two clocks, one for each bit of `enable`; one phase a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_popcount_bank #(
    parameter integer INPUT_W = 3,  // bits of x, at most 65,535
    parameter integer GROUPS  = 1,  // groups of eight counters
    parameter integer PHASES  = 1,  // clocks for each x, 1 to 4
    parameter [PHASES*GROUPS*96*16-1:0] NUMBERS = 1536'h0003_0002_0001,  // each pick's bit, in 16 bits
    parameter [PHASES*GROUPS*96-1:0] INVERT = 0  // 1 for each pick that is inverted
) (
    input  wire                 clk,
    input  wire [          1:0] enable,
    /* verilator lint_off UNUSEDSIGNAL */  // with fewer than three phases
    input  wire [          1:0] phase,
    /* verilator lint_on UNUSEDSIGNAL */
    input  wire [  INPUT_W-1:0] x,
    output reg  [GROUPS*32-1:0] y
);
  localparam integer NUMBER_W = $clog2(INPUT_W + 1);
  // Groups in a bank. The tools copy a parameter each time they read it, so NUMBERS is cut up first.
  localparam integer BANK = GROUPS < 8 ? GROUPS : 8;
  localparam integer PHASE_W = GROUPS * 96;
  localparam integer LONGEST_LOOP = 4096;  // Some tools stop at 5,000 iterations.

  wire bits[0:(1<<NUMBER_W)-1];

  /* verilator lint_off UNUSEDSIGNAL */  // a number's upper bits
  task pick_word(input [511:0] numbers, output [31:0] word);
    integer n;
    begin
      word = 0;
      for (n = 448; n >= 0; n = n - 64)
        word = {
          word[27:0],
          bits[numbers[n+48+:NUMBER_W]], bits[numbers[n+32+:NUMBER_W]],
          bits[numbers[n+16+:NUMBER_W]], bits[numbers[n+:NUMBER_W]]
        };
    end
  endtask

  genvar b, g;
  generate
    for (b = 0; b < 1 << NUMBER_W; b = b + LONGEST_LOOP) begin : g_bits
      for (g = b; g < 1 << NUMBER_W && g < b + LONGEST_LOOP; g = g + 1) begin : g_bit
        assign bits[g] = g > 0 && g <= INPUT_W && x[(g+INPUT_W-1)%INPUT_W];
      end
    end

    for (b = 0; b < GROUPS; b = b + BANK) begin : g_bank
      localparam integer HERE = GROUPS - b < BANK ? GROUPS - b : BANK;
      localparam [6:0] WORDS = 7'd3 * HERE[6:0];  // of 32 picks, in each phase
      localparam integer AT0 = 96 * b, AT1 = AT0 + 1 % PHASES * PHASE_W;
      localparam integer AT2 = AT0 + 2 % PHASES * PHASE_W, AT3 = AT0 + 3 % PHASES * PHASE_W;
      /* verilator lint_off WIDTH */  // The table fills the range of its index, so no simulator checks each read.
`ifdef __ICARUS__
      wire  // Icarus builds a parameter afresh, 32 bits at a time, whenever a process reads it.
`else
      localparam
`endif
      [128*512-1:0] BANK_NUMBERS = {
        NUMBERS[16*AT3+:HERE*1536], NUMBERS[16*AT2+:HERE*1536],
        NUMBERS[16*AT1+:HERE*1536], NUMBERS[16*AT0+:HERE*1536]
      };
      // Phase 0's inversions come after the register. With one phase, all the registers of an input bit are
      // then the same, and synthesis keeps one.
      localparam [HERE*96-1:0] LATE = INVERT[AT0+:HERE*96], I1 = INVERT[AT1+:HERE*96] ^ LATE;
      localparam [HERE*96-1:0] I2 = INVERT[AT2+:HERE*96] ^ LATE, I3 = INVERT[AT3+:HERE*96] ^ LATE;

      // Synthesis sees constant numbers, and so only wires. A simulator runs this loop, which compiles far
      // sooner than the wires would, and stays in the processor's cache.
      task pick(input [6:0] of_phase, output [HERE*96-1:0] chosen);
        reg [6:0] w;
        begin
          /* verilator unroll_disable */
          for (w = 0; w < WORDS; w = w + 1)
            pick_word(BANK_NUMBERS[{WORDS*of_phase+w, 9'd0}+:512], chosen[w*32+:32]);
        end
      endtask
      /* verilator lint_on WIDTH */

      reg [HERE*96-1:0] picked;
      always @(posedge clk) begin : picking
        reg [HERE*96-1:0] chosen;
        if (enable[0]) begin
          if (PHASES > 3 && phase == 3) begin
            pick(3, chosen);
            picked <= chosen ^ I3;
          end else if (PHASES > 2 && phase[1]) begin
            pick(2, chosen);
            picked <= chosen ^ I2;
          end else if (PHASES > 1 && phase[0]) begin
            pick(1, chosen);
            picked <= chosen ^ I1;
          end else begin
            pick(0, chosen);
            picked <= chosen;
          end
        end
      end

      for (g = 0; g < HERE; g = g + 1) begin : g_group
        wire [31:0] counts;
        sq_popcount #(
            .LANES(8)
        ) count (
            .p(picked[g*96+:32] ^ LATE[g*96+:32]),
            .q(picked[g*96+32+:32] ^ LATE[g*96+32+:32]),
            .r(picked[g*96+64+:32] ^ LATE[g*96+64+:32]),
            .y(counts)
        );
        always @(posedge clk) if (enable[1]) y[(b+g)*32+:32] <= counts;
      end
    end
  endgenerate
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`default_nettype wire
