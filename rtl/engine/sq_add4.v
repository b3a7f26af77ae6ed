// Adds up to four shifted unsigned numbers on two carry chains. All but the first may be inverted.
//
// y = (a << A_SHIFT) + (b' << B_SHIFT) + (c' << C_SHIFT) + (d' << D_SHIFT), modulo 2^Y_W, where b' is b, or ~b if
// B_INVERT is set, and c' and d' likewise. With PAIR set, c and d are left out and there is one chain.
//
// A full adder in each column turns b, c and d into a sum bit and a carry. Those of every other column interleave
// into one number, and those of the columns between into a second. The chains add these two to a. Each of their
// bits depends on only three others, so it fits in the LUT that an xc7 chain has in that column anyway.
//
// Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_add4 #(
    parameter integer A_W      = 4,  // bits of a
    parameter integer A_SHIFT  = 0,  // places that a moves left
    parameter integer B_W      = 4,  // bits of b
    parameter integer B_SHIFT  = 0,  // places that b moves left
    parameter integer B_INVERT = 0,  // 1 to add ~b
    parameter integer C_W      = 4,  // bits of c
    parameter integer C_SHIFT  = 1,  // places that c moves left, at least B_SHIFT
    parameter integer C_INVERT = 1,  // 1 to add ~c
    parameter integer D_W      = 4,  // bits of d
    parameter integer D_SHIFT  = 1,  // places that d moves left, at least C_SHIFT
    parameter integer D_INVERT = 0,  // 1 to add ~d
    parameter integer Y_W      = 7,  // bits of y
    parameter integer PAIR     = 0   // 1 to add only a and b
) (
    /* verilator lint_off UNUSEDSIGNAL */  // c and d in a pair, the dummy low bits, and columns outside a chain
    input  wire [A_W-1:0] a,
    input  wire [B_W-1:0] b,
    input  wire [C_W-1:0] c,
    input  wire [D_W-1:0] d,
    output wire [Y_W-1:0] y
);
  localparam integer A_TOP = A_W + A_SHIFT, B_TOP = B_W + B_SHIFT, C_TOP = C_W + C_SHIFT, D_TOP = D_W + D_SHIFT;
  localparam integer LOWER_TOP = B_TOP < C_TOP ? B_TOP : C_TOP, UPPER_TOP = B_TOP + C_TOP - LOWER_TOP;
  localparam integer BCD_TOP = UPPER_TOP > D_TOP ? UPPER_TOP : D_TOP, TOP = A_TOP > BCD_TOP ? A_TOP : BCD_TOP;
  localparam integer W = TOP + 2 > Y_W ? TOP + 2 : Y_W;

  // Two of b, c and d meet only from column C_SHIFT up to MEET_TOP, so only there do the chains take turns. The
  // first takes the columns below and the second those above, which keeps both short. In column MEET_TOP itself
  // the first has the last carry, or else any operand that goes on.
  localparam integer MEET_TOP = LOWER_TOP + UPPER_TOP + D_TOP - BCD_TOP - (LOWER_TOP < D_TOP ? LOWER_TOP : D_TOP);
  localparam IN_MEET_TOP = (MEET_TOP - C_SHIFT) % 2 == 1 || BCD_TOP > MEET_TOP;
  localparam integer FIRST_TOP = PAIR != 0 ? B_TOP : IN_MEET_TOP ? MEET_TOP + 1 : MEET_TOP;
  localparam integer CHAIN_TOP = A_TOP > FIRST_TOP ? A_TOP : FIRST_TOP;
  localparam [W-1:0] ONES = {W{1'b1}};

  wire [W-1:0] wide_a = {{W - A_W{1'b0}}, a} << A_SHIFT;
  wire [W-1:0] wide_b = {{W - B_W{1'b0}}, B_INVERT != 0 ? ~b : b} << B_SHIFT;
  wire [W-1:0] first, total;

  // Each chain is p + q above a dummy low bit, as a subtraction, whose operands synthesis cannot swap: the chain
  // must take p directly, or q would need LUTs of its own. The columns below a chain pass by it.
  wire [CHAIN_TOP+1:B_SHIFT] chain = {wide_a[CHAIN_TOP:B_SHIFT], 1'b0} - ~{first[CHAIN_TOP:B_SHIFT], 1'b0};
  wire [W-1:0] part =
      {{W - 1 - CHAIN_TOP + B_SHIFT{1'b0}}, chain[CHAIN_TOP+1:B_SHIFT+1]} << B_SHIFT | wide_a & ~(ONES << B_SHIFT);

  generate
    if (PAIR != 0) begin : g_pair
      assign first = wide_b;
      assign total = part;
    end else if (C_SHIFT < B_SHIFT || D_SHIFT < C_SHIFT) begin : g_bad_order
      sq_error_B_SHIFT_C_SHIFT_and_D_SHIFT_must_not_fall error ();
    end else begin : g_four
      localparam [2*W-1:0] TURNS = {W{2'b01}};
      localparam [W-1:0] IN_FIRST = (TURNS[W-1:0] << C_SHIFT | ~(ONES << C_SHIFT)) & ~(ONES << FIRST_TOP);
      wire [W-1:0] wide_c = {{W - C_W{1'b0}}, C_INVERT != 0 ? ~c : c} << C_SHIFT;
      wire [W-1:0] wide_d = {{W - D_W{1'b0}}, D_INVERT != 0 ? ~d : d} << D_SHIFT;
      wire [W-1:0] sum = wide_b ^ wide_c ^ wide_d;
      wire [W-1:0] carry = (wide_b & wide_c) | (wide_d & (wide_b ^ wide_c));
      wire [W-1:0] second = (sum & ~IN_FIRST) | (carry & ~IN_FIRST) << 1;
      wire [W-1:C_SHIFT] last_chain = {part[W-1:C_SHIFT+1], 1'b0} - ~{second[W-1:C_SHIFT+1], 1'b0};
      assign first = (sum & IN_FIRST) | (carry & IN_FIRST) << 1;
      assign total = {last_chain[W-1:C_SHIFT+1], part[C_SHIFT:0]};
    end
  endgenerate
  assign y = total[Y_W-1:0];
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`default_nettype wire
