// A family's PLL: clk = oscillator / DIVIDE_IN * MULTIPLY / DIVIDE_OUT. The portable version is a wire.
//
// oscillator / DIVIDE_IN must suit the family's phase detector, and that times MULTIPLY its VCO.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pll #(
    parameter [63:0] FAMILY = "portable",  // or "ice40", "ecp5" or "gowin"
    // verilator lint_off UNUSEDPARAM
    parameter integer DIVIDE_IN = 1,
    parameter integer MULTIPLY = 64,  // on Gowin, a multiple of DIVIDE_OUT
    parameter integer DIVIDE_OUT = 16,  // on an iCE40, a power of two
    parameter integer OSCILLATOR_KHZ = 12000,
    parameter integer ON_PAD = 0,  // iCE40: 1 if the oscillator is on the PLL's own pin
    parameter OSCILLATOR_MHZ = "12",  // Gowin: as text
    parameter DEVICE = "GW1N-9C"  // Gowin: the die
    // verilator lint_on UNUSEDPARAM
) (
    input  wire oscillator,
    output wire clk,
    output wire locked
);
  localparam [63:0] PORTABLE = "portable", ICE40 = "ice40", ECP5 = "ecp5", GOWIN = "gowin";

  generate
    if (FAMILY == PORTABLE) begin : g_wire
      assign {clk, locked} = {oscillator, 1'b1};
    end else if (FAMILY == ICE40) begin : g_ice40
      localparam integer MHZ = OSCILLATOR_KHZ / DIVIDE_IN / 1000;  // at the phase detector
      localparam [2:0] FILTER = MHZ < 17 ? 1 : MHZ < 26 ? 2 : MHZ < 44 ? 3 : MHZ < 66 ? 4 : MHZ < 101 ? 5 : 6;
      localparam [3:0] DIVR = DIVIDE_IN - 1;
      localparam [6:0] DIVF = MULTIPLY - 1;
      localparam [2:0] DIVQ = $clog2(DIVIDE_OUT);
      if (ON_PAD != 0) begin : g_pad
        SB_PLL40_PAD #(.FEEDBACK_PATH("SIMPLE"), .DIVR(DIVR), .DIVF(DIVF), .DIVQ(DIVQ), .FILTER_RANGE(FILTER)) pll (
            .PACKAGEPIN(oscillator), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0)
        );
      end else begin : g_core
        SB_PLL40_CORE #(.FEEDBACK_PATH("SIMPLE"), .DIVR(DIVR), .DIVF(DIVF), .DIVQ(DIVQ), .FILTER_RANGE(FILTER)) pll (
            .REFERENCECLK(oscillator), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0)
        );
      end
    end else if (FAMILY == ECP5) begin : g_ecp5
      wire feedback;  // from an output of its own, so that clk can be any fraction of the VCO
      (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
      EHXPLLL #(
          .CLKI_DIV(DIVIDE_IN), .CLKFB_DIV(1), .FEEDBK_PATH("CLKOP"),
          .CLKOP_ENABLE("ENABLED"), .CLKOP_DIV(MULTIPLY), .CLKOP_CPHASE(MULTIPLY - 1),
          .CLKOS_ENABLE("ENABLED"), .CLKOS_DIV(DIVIDE_OUT), .CLKOS_CPHASE(DIVIDE_OUT - 1)
      ) pll (
          .CLKI(oscillator), .CLKOP(feedback), .CLKFB(feedback), .CLKOS(clk), .LOCK(locked),
          .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0), .ENCLKOS(1'b0),
          .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1)
      );
    end else if (FAMILY == GOWIN) begin : g_gowin
      rPLL #(
          .FCLKIN(OSCILLATOR_MHZ), .DEVICE(DEVICE),
          .IDIV_SEL(DIVIDE_IN - 1), .FBDIV_SEL(MULTIPLY / DIVIDE_OUT - 1), .ODIV_SEL(DIVIDE_OUT)
      ) pll (
          .CLKIN(oscillator), .CLKOUT(clk), .LOCK(locked), .CLKFB(1'b0), .RESET(1'b0), .RESET_P(1'b0),
          .FBDSEL(6'd0), .IDSEL(6'd0), .ODSEL(6'd0), .PSDA(4'd0), .DUTYDA(4'd0), .FDLY(4'd0)
      );
    end else begin : g_bad_family
      sq_error_FAMILY_must_be_portable_ice40_ecp5_or_gowin error ();
    end
  endgenerate
endmodule

`default_nettype wire
