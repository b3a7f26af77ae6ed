// Delays a word by CLOCKS enabled clocks. With CLOCKS = 0 it is a wire, so one description of a
// datapath serves for both its combinational and its pipelined form.
//
// Latency: CLOCKS. Rate: one word a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_delay #(
    parameter integer WIDTH  = 1,  // bits in a word
    parameter integer CLOCKS = 1   // registers in a row, 0 or more
) (
    input  wire             clk,
    input  wire             ce,
    input  wire [WIDTH-1:0] d,
    output wire [WIDTH-1:0] q
);

  generate
    if (CLOCKS < 0) begin : g_bad_clocks
      sq_error_CLOCKS_must_not_be_negative error ();
    end else if (CLOCKS == 0) begin : g_wire
      wire unused = &{1'b0, clk, ce};
      assign q = d;
    end else begin : g_registers
      reg  [    CLOCKS*WIDTH-1:0] held;
      wire [(CLOCKS+1)*WIDTH-1:0] taps = {held, d};
      always @(posedge clk) if (ce) held <= taps[CLOCKS*WIDTH-1:0];
      assign q = taps[CLOCKS*WIDTH+:WIDTH];
    end
  endgenerate

endmodule

`default_nettype wire
