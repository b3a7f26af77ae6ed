// Adds three shifted unsigned numbers, of which the second and third may be negated.
//
// y = (a << A_SHIFT) + (b' << B_SHIFT) + (c' << C_SHIFT), modulo 2^Y_W, where b' is b, or 2^B_W - b if
// B_NEGATE is set, and c' likewise. So no operand is ever negative, and none needs sign extension.
//
// The portable form is two carry chains. The "xc7" form is one chain of dual-output LUTs. Combinational.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_add3 #(
    parameter integer A_W      = 4,          // bits of a
    parameter integer A_SHIFT  = 0,          // places that a moves left
    parameter integer B_W      = 4,          // bits of b
    parameter integer B_SHIFT  = 0,          // places that b moves left
    parameter integer B_NEGATE = 0,          // 1 to add 2^B_W - b
    parameter integer C_W      = 4,          // bits of c
    parameter integer C_SHIFT  = 1,          // places that c moves left
    parameter integer C_NEGATE = 1,          // 1 to add 2^C_W - c
    parameter integer Y_W      = 6,          // bits of y
    parameter [63:0]  FAMILY   = "portable"  // or "xc7"
) (
    input  wire [A_W-1:0] a,
    input  wire [B_W-1:0] b,
    input  wire [C_W-1:0] c,
    output wire [Y_W-1:0] y
);
  localparam integer A_TOP = A_W + A_SHIFT, B_TOP = B_W + B_SHIFT, C_TOP = C_W + C_SHIFT;
  localparam integer AB_TOP = A_TOP > B_TOP ? A_TOP : B_TOP;
  localparam integer TOP = AB_TOP > C_TOP ? AB_TOP : C_TOP;
  localparam integer W = TOP + 2 > Y_W ? TOP + 2 : Y_W;

  /* verilator lint_off UNUSEDSIGNAL */  // bits above Y_W, and the dummy low bits
  generate
    if (FAMILY == "portable") begin : g_portable
      // A dummy low bit stops synthesis from merging the two additions into one costly cell. Ones above a
      // negated operand turn its subtraction into the addition of 2^width - operand.
      wire [AB_TOP+1:0] wide_a = {{AB_TOP - A_TOP + 1{1'b0}}, a, {A_SHIFT + 1{1'b0}}};
      wire [AB_TOP+1:0] wide_b = {{AB_TOP - B_TOP + 1{B_NEGATE != 0}}, b, {B_SHIFT + 1{1'b0}}};
      wire [AB_TOP+1:0] ab = B_NEGATE != 0 ? wide_a - wide_b : wide_a + wide_b;
      wire [W:0] wide_ab = {{W - AB_TOP - 1{1'b0}}, ab[AB_TOP+1:1], 1'b0};
      wire [W:0] wide_c = {{W - C_TOP{C_NEGATE != 0}}, c, {C_SHIFT + 1{1'b0}}};
      wire [W:0] abc = C_NEGATE != 0 ? wide_ab - wide_c : wide_ab + wide_c;
      assign y = abc[Y_W:1];
    end else if (FAMILY == "xc7") begin : g_xc7
      // Each LUT is a full adder of its column, and also adds the full adder's carry from the column below.
      // A negated operand is inverted inside the LUTs, and its 1 enters at one of the two carry inputs.
      localparam integer LOW = B_SHIFT < C_SHIFT ? B_SHIFT : C_SHIFT;
      localparam integer SLICES = (W - LOW + 3) / 4;
      localparam integer END = LOW + 4 * SLICES;
      localparam [15:0] I0 = 16'haaaa, I1 = 16'hcccc, I2 = 16'hf0f0, I3 = 16'hff00;

      wire [END-1:0] wide_a = {{END - A_W{1'b0}}, a} << A_SHIFT;
      wire [END-1:0] wide_b = {{END - B_W{1'b0}}, b} << B_SHIFT;
      wire [END-1:0] wide_c = {{END - C_W{1'b0}}, c} << C_SHIFT;
      wire [END-1:0] total;
      wire [END-1:LOW] select;
      wire [END:LOW] saved  /* verilator split_var */;
      wire [END:LOW] chain  /* verilator split_var */;
      assign saved[LOW] = C_NEGATE != 0;
      assign chain[LOW] = 1'b0;

      genvar i;
      for (i = 0; i < END; i = i + 1) begin : g_column
        if (i < LOW) begin : g_below
          assign total[i] = wide_a[i];
        end else if (i < TOP) begin : g_lut
          localparam [15:0] B = I1 ^ {16{B_NEGATE != 0 && i < B_TOP}};
          localparam [15:0] C = I2 ^ {16{C_NEGATE != 0 && i < C_TOP}};
          LUT6_2 #(
              .INIT({{2{I0 ^ B ^ C ^ I3}}, {2{(I0 & B) | (I0 & C) | (B & C)}}})
          ) lut (
              .I0(wide_a[i]), .I1(wide_b[i]), .I2(wide_c[i]), .I3(saved[i]), .I4(1'b0), .I5(1'b1),
              .O5(saved[i+1]), .O6(select[i])
          );
        end else begin : g_above
          assign select[i]  = i < Y_W && saved[i];
          assign saved[i+1] = 1'b0;
        end
      end
      for (i = LOW; i < END; i = i + 4) begin : g_slice
        CARRY4 carry (
            .CYINIT(i == LOW && B_NEGATE != 0), .CI(chain[i]), .DI(saved[i+:4]), .S(select[i+:4]),
            .O(total[i+:4]), .CO(chain[i+1+:4])
        );
      end
      assign y = total[Y_W-1:0];
    end else begin : g_bad_family
      sq_error_FAMILY_must_be_portable_or_xc7 error ();
    end
  endgenerate
  /* verilator lint_on UNUSEDSIGNAL */
endmodule

`default_nettype wire
