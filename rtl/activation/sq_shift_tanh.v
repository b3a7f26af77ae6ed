// The five-piece tanh of Abdelouahab, Pelcat and Berry: (clip(x, +-1/2) + clip(x, +-3/2)) / 2, rounded
// half to even and held within +-(the largest code). It is odd and monotonic.
//
// x: two's complement, IN_FRAC fraction bits. y: two's complement, OUT_FRAC + 1 bits.
// Latency: PIPELINE * 2 enabled clocks. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_shift_tanh #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 30
    parameter integer PIPELINE = 0    // 0 is combinational, 1 is pipelined
) (
    input  wire              clk,
    input  wire              ce,
    input  wire [  IN_W-1:0] x,
    output wire [OUT_FRAC:0] y
);

  localparam FRAC = IN_FRAC > OUT_FRAC ? IN_FRAC : OUT_FRAC + 1;  // every bit of x, and a rounding bit
  localparam DROPPED = FRAC + 1 - OUT_FRAC;
  localparam [OUT_FRAC:0] LARGEST = {1'b0, {OUT_FRAC{1'b1}}};

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE)) check ();

  wire negative, beyond;
  wire [FRAC:0] bits;

  sq_align #(
      .IN_W   (IN_W),
      .IN_FRAC(IN_FRAC),
      .WIDTH  (FRAC + 1),
      .FRAC   (FRAC)
  ) align (.x(x), .negative(negative), .bits(bits), .beyond(beyond));

  // The piece, from floor(2|x|). In the sloping pieces, x/2 +- 1/4 changes only the top two bits.
  wire [1:0] halves = bits[FRAC:FRAC-1] ^ {2{negative}};
  wire flat = beyond || halves == 2'd3;
  wire choice = flat ? !negative : halves == 2'd0;  // two select lines for four cases, so one LUT4 a bit
  wire [FRAC:0] fraction = flat ? {(FRAC + 1) {choice}}
                         : choice ? {bits[FRAC-1:0], 1'b0} : {!negative, !bits[FRAC-1], bits[FRAC-2:0]};
  wire [OUT_FRAC-1:0] kept = fraction[FRAC:DROPPED];
  wire up = fraction[DROPPED-1] && (kept[0] || fraction[DROPPED-2:0] != 0);

  wire [OUT_FRAC:0] floor;
  wire increment;

  sq_delay #(
      .WIDTH (OUT_FRAC + 2),
      .CLOCKS(PIPELINE)
  ) piece (
      .clk(clk),
      .ce (ce),
      .d  ({negative, kept, up}),
      .q  ({floor, increment})
  );

  // -1 is raised to the next code, and the largest code is not rounded up.
  wire step = floor == ~LARGEST || (increment && floor != LARGEST);
  wire [OUT_FRAC:0] rounded;

  sq_increment #(
      .WIDTH(OUT_FRAC + 1),
      .CHAIN(IN_W > 7 ? 1 : 0)
  ) add_step (.a(floor), .carry(step), .sum(rounded));

  sq_delay #(
      .WIDTH (OUT_FRAC + 1),
      .CLOCKS(PIPELINE)
  ) round (.clk(clk), .ce(ce), .d(rounded), .q(y));

endmodule

`default_nettype wire
