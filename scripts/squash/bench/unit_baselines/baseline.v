// The sigmoid units that people build today, for the benchmark. All are combinational; the stream ports are
// plain wires, so that the harness can sweep them.
//
//   "plan"     four lines with power-of-two slopes (Amin, Curtis and Hayes-Gill)
//   "table"    one table over x, with x held inside its range
//   "folded"   one table over |x|
//   "linear"   pieces of equal width over |x|, and a truncated multiplier
//
// The last two also make the derivative. For the sigmoid they give sigmoid(-|x|) less one step, and `lift`
// returns that step to a negative x, so that the other half is a plain inversion which saturates by itself.
`default_nettype none

module baseline #(
    parameter [63:0]  KIND       = "plan",  // one of the above
    parameter integer DERIVATIVE = 0,       // 1 for the sigmoid's derivative
    parameter integer IN_W       = 16,      // input bits
    parameter integer IN_FRAC    = 12,      // input fraction bits
    parameter integer OUT_FRAC   = 12,      // output bits, all of them fraction
    parameter integer WHOLE      = 3,       // integer bits of |x| that are used
    parameter integer FRAC       = 9,       // fraction bits of |x| that are used
    parameter integer PIECE_W    = 5,       // "linear": there are 2^PIECE_W pieces
    parameter integer GUARD      = 3,       // "linear": bits below the output's last
    parameter integer SLOPE_W    = 8,       // "linear": bits of half the rise over a piece
    parameter integer MASKED     = 0,       // "linear": 1 masks each row before its adder, which suits xc7
    parameter integer EARLY      = 0,       // "folded": 1 inverts before the adder, which suits 6-input LUTs
    parameter         CONTENTS   = 0        // the table, word 0 lowest
) (
    input  wire                clk,
    input  wire                rst,
    input  wire [    IN_W-1:0] s_axis_tdata,
    input  wire                s_axis_tvalid,
    output wire                s_axis_tready,
    output wire [OUT_FRAC-1:0] m_axis_tdata,
    output wire                m_axis_tvalid,
    input  wire                m_axis_tready
);

  localparam W = WHOLE + FRAC;

  assign {m_axis_tvalid, s_axis_tready} = {s_axis_tvalid, m_axis_tready};

  wire negative, beyond;
  wire [W-1:0] bits;
  wire [W-1:0] folded = bits ^ {W{negative}};
  wire [OUT_FRAC-1:0] mirror = {OUT_FRAC{!negative && DERIVATIVE == 0}};

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (W),
      .FRAC   (FRAC)
  ) align (.x(s_axis_tdata), .negative(negative), .bits(bits), .beyond(beyond));

  genvar i;
  generate
    if (KIND == "plan") begin : g_plan
      // FRAC is OUT_FRAC - 2. The offsets only touch the top five bits, which come from a look-up.
      wire [5:0] eighths = folded[W-1-:6];
      reg [2*64-1:0] lines;
      reg [5*64-1:0] tops;
      integer k;
      initial
        for (k = 0; k < 64; k = k + 1) begin
          lines[2*k+:2] = k < 8 ? 0 : k < 19 ? 1 : k < 40 ? 2 : 3;
          tops[5*k+:5]  = k < 8 ? 16 + k : k < 19 ? 20 + k / 2 : k < 40 ? 27 + k / 8 : 31;
        end
      wire [1:0] line = beyond ? 2'd3 : lines[2*eighths+:2];
      wire [OUT_FRAC-6:0] low = line[1] ? folded[3+:OUT_FRAC-5] | {OUT_FRAC{line[0]}}
                              : line[0] ? folded[1+:OUT_FRAC-5] : folded[0+:OUT_FRAC-5];
      assign m_axis_tdata = {beyond ? 5'd31 : tops[5*eighths+:5], low} ^ {OUT_FRAC{negative}};
    end

    if (KIND == "table") begin : g_table
      sq_table #(
          .WIDTH   (OUT_FRAC),
          .DEPTH   (2 << W),
          .CONTENTS(CONTENTS)
      ) words (.address({negative, beyond ? {W{!negative}} : bits}), .word(m_axis_tdata));
    end

    if (KIND == "folded") begin : g_folded
      wire [W:0] magnitude = {1'b0, folded} + (negative && FRAC == IN_FRAC);
      wire [OUT_FRAC:0] entry;
      wire [OUT_FRAC:0] word = beyond || magnitude[W] ? CONTENTS[(OUT_FRAC+1)<<W+:OUT_FRAC+1] : entry;

      sq_table #(
          .WIDTH   (OUT_FRAC + 1),
          .DEPTH   (1 << W),
          .CONTENTS(CONTENTS[(OUT_FRAC+1<<W)-1:0])
      ) words (.address(magnitude[W-1:0]), .word(entry));

      wire lift = word[0] && negative && DERIVATIVE == 0;
      assign m_axis_tdata = EARLY != 0 ? (word[OUT_FRAC:1] ^ mirror) + lift : (word[OUT_FRAC:1] + lift) ^ mirror;
    end

    if (KIND == "linear") begin : g_linear
      localparam ROWS = W - PIECE_W;

      wire [W-1:0] magnitude = folded | {W{beyond}};
      wire [OUT_FRAC-2:0] base;  // with `fraction`, the value at the piece's far end
      wire [GUARD-1:0] fraction;
      wire [SLOPE_W-1:0] slope;

      sq_table #(
          .WIDTH   (OUT_FRAC - 1 + GUARD + SLOPE_W),
          .DEPTH   (1 << PIECE_W),
          .CONTENTS(CONTENTS)
      ) words (.address(magnitude[W-1:ROWS]), .word({base, fraction, slope}));

      for (i = 0; i <= ROWS; i = i + 1) begin : g_row
        localparam SUM_W = SLOPE_W + 1 - ROWS + i > GUARD ? SLOPE_W + 1 - ROWS + i : GUARD + 1;
        wire [SUM_W:0] sum;  // The dummy low bit keeps Yosys from merging the adders.
        if (i == 0) begin : g_first
          assign sum = {fraction, 1'b0};
        end else begin : g_next
          wire [SUM_W:0] previous = g_row[i-1].sum >> 1 << 1, term = slope >> (ROWS - i) << 1;
          wire use_term = !magnitude[i-1];
          assign sum = MASKED != 0 ? previous - ~(use_term ? term : 0) : use_term ? previous + term : previous;
        end
      end

      wire [OUT_FRAC-1:0] rise = g_row[ROWS].sum >> GUARD + 1;
      wire [OUT_FRAC:0] total = {base, 1'b1} + {rise, negative && DERIVATIVE == 0};

      assign m_axis_tdata = total[OUT_FRAC:1] ^ mirror;
    end
  endgenerate

endmodule

`default_nettype wire
