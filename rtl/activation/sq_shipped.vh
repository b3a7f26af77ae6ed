// Which tables ship for sq_piecewise, and their sizes. Include it inside a module.
// Argument names start with sq_ so that they hide none of the including module's names.

// A parent and its child may both include this file.
/* verilator lint_save */
/* verilator lint_off VARHIDDEN */

`include "sq_piecewise.vh"
`include "sq_shipped_shapes.vh"

// The table of "gelu", "silu" or "softplus" for a format; 0 for any other name. The labels 1001 to 1016, 2001...
// hold for any x. Those 100 higher are smaller, and hold where x fits in Q3.OUT_FRAC.
function integer sq_shipped_label(input [8*24-1:0] sq_name, input integer sq_in_w, input integer sq_in_frac,
                                  input integer sq_out_frac);
  begin
    sq_shipped_label = sq_name == "gelu" ? 1000 : sq_name == "silu" ? 2000 : sq_name == "softplus" ? 3000 : 0;
    if (sq_shipped_label != 0 && sq_out_frac >= 1 && sq_out_frac <= 16)
      sq_shipped_label = sq_shipped_label + sq_out_frac
                       + (sq_in_frac <= sq_out_frac && sq_in_w - sq_in_frac <= 4 ? 100 : 0);
  end
endfunction

// One of a table's sizes, by its place in sq_shipped_shape.
function integer sq_shipped_size(input integer sq_label, input integer sq_place);
  reg [143:0] sq_shape;
  begin
    sq_shape = sq_shipped_shape(sq_label);
    sq_shipped_size = {24'd0, sq_shape[8*(17-sq_place)+:8]};
  end
endfunction

// Clocks that sq_shipped takes when pipelined.
function integer sq_shipped_clocks(input integer sq_label);
  sq_shipped_clocks = sq_piecewise_clocks(sq_shipped_size(sq_label, 9), sq_shipped_size(sq_label, 10));
endfunction

/* verilator lint_restore */
