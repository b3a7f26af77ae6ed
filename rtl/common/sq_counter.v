// Counts clocks with `ce` from 0 to COUNT - 1, then wraps. `last` is a register, high at COUNT - 1.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_counter #(
    parameter integer COUNT = 5,  // values
    parameter integer W = COUNT > 1 ? $clog2(COUNT) : 1  // bits of `value`; leave as it is
) (
    input  wire         clk,
    input  wire         rst,
    input  wire         ce,
    output wire [W-1:0] value,
    output wire         last
);
  localparam integer BEFORE_LAST = COUNT - 2;

  generate
    if (COUNT < 1) begin : g_bad_count
      sq_error_COUNT_must_be_at_least_1 error ();
    end else if (COUNT == 1) begin : g_constant
      wire unused = &{clk, rst, ce};
      assign value = 0;
      assign last  = 1'b1;
    end else begin : g_count
      reg [W-1:0] value_q;
      reg last_q;
      always @(posedge clk)
        if (rst) begin
          value_q <= 0;
          last_q  <= 1'b0;
        end else if (ce) begin
          value_q <= last_q && COUNT != 1 << W ? 0 : value_q + 1'b1;
          last_q  <= value_q == BEFORE_LAST[W-1:0];
        end
      assign value = value_q;
      assign last  = last_q;
    end
  endgenerate
endmodule

`default_nettype wire
