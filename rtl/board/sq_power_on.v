// Holds `rst` from configuration until the PLL has been locked for 2^WAIT_W clocks, and again if it loses its lock.
//
// The wait is for block RAM too: an iCE40's reads as zero for some microseconds after configuration.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_power_on #(
    parameter integer WAIT_W = 10  // at least 1
) (
    input  wire clk,
    input  wire locked,  // needs no relation to the clock
    output wire rst
);
  generate
    if (WAIT_W < 1) begin : g_bad_wait
      sq_error_WAIT_W_must_be_at_least_1 error ();
    end
  endgenerate

  // The PLL may have locked before configuration ends, so these need their power-up values.
  // verilator lint_off PROCASSINIT
  reg unsettled = 1'b0, steady = 1'b0;
  reg [WAIT_W:0] waited = 0;
  // verilator lint_on PROCASSINIT

  assign rst = !waited[WAIT_W];

  always @(posedge clk) begin
    {steady, unsettled} <= {unsettled, locked};
    if (!steady) waited <= 0;
    else if (rst) waited <= waited + 1'b1;
  end
endmodule

`default_nettype wire
