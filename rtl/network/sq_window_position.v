// Follows a window along the rows or the columns of a map, one cell for each `ce`.
//
// At cell i, tap k of the window lies on cell i - PAD + k x DILATION.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_window_position #(
    parameter integer SIZE      = 8,  // cells
    parameter integer KERNEL    = 3,  // taps
    parameter integer STRIDE    = 2,  // cells between the windows that are wanted
    parameter integer DILATION  = 1,  // cells between taps
    parameter integer PAD       = 1,  // padding before the first cell
    parameter integer POSITIONS = 4   // windows that are wanted
) (
    input  wire              clk,
    input  wire              rst,
    input  wire              ce,
    output wire              wanted,  // this cell's window is one of them
    output wire [KERNEL-1:0] on_map,  // which taps of a wanted window are not padding
    output wire              last     // this is the last cell
);
  localparam integer W = SIZE > 1 ? $clog2(SIZE) : 1;
  localparam integer LAST_WANTED = (POSITIONS - 1) * STRIDE;

  wire [W-1:0] index;
  sq_counter #(.COUNT(SIZE)) cells (.clk(clk), .rst(rst), .ce(ce), .value(index), .last(last));
  sq_span #(.W(W), .FIRST(0), .LAST(LAST_WANTED), .STRIDE(STRIDE)) grid (.index(index), .hit(wanted));

  genvar k;
  generate
    for (k = 0; k < KERNEL; k = k + 1) begin : g_tap
      localparam integer LAST_ON_MAP = SIZE - 1 + PAD - k * DILATION;
      sq_span #(
          .W(W), .FIRST(PAD - k * DILATION), .LAST(LAST_ON_MAP < LAST_WANTED ? LAST_ON_MAP : 1 << W), .STRIDE(1)
      ) span (.index(index), .hit(on_map[k]));
    end
  endgenerate
endmodule

`default_nettype wire
