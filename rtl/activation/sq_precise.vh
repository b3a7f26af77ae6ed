// How a precise unit is built for a given format. Include it inside a module.
// Argument names start with sq_ so that they hide none of the including module's names.

// A parent and its child may both include this file.
/* verilator lint_save */
/* verilator lint_off VARHIDDEN */

`include "sq_precise_shapes.vh"

// Input fraction bits that a plain look-up would use: the curve stays within half a step of an entry's middle.
function integer sq_lookup_frac(input integer sq_derivative, input integer sq_in_frac,
                                input integer sq_out_frac);
  begin
    sq_lookup_frac = sq_out_frac - 2 - sq_derivative;
    if (sq_in_frac < sq_lookup_frac) sq_lookup_frac = sq_in_frac;
  end
endfunction

// Bits of |x| that a plain look-up would use. From (OUT_FRAC + 1) ln 2 on, the curve rounds to 0.
function integer sq_lookup_width(input integer sq_derivative, input integer sq_in_w,
                                 input integer sq_in_frac, input integer sq_out_frac);
  integer sq_whole;
  begin
    sq_whole = $clog2(((sq_out_frac + 1) * 710 + 1023) / 1024);
    if (sq_in_w - 1 - sq_in_frac < sq_whole) sq_whole = sq_in_w - 1 - sq_in_frac;
    sq_lookup_width = sq_whole + sq_lookup_frac(sq_derivative, sq_in_frac, sq_out_frac);
    if (sq_lookup_width < 1) sq_lookup_width = 1;
  end
endfunction

// 1 where a plain look-up is smaller than linear pieces. Entries past |x| = 8 cost next to nothing.
function integer sq_uses_lookup(input integer sq_derivative, input integer sq_in_w,
                                input integer sq_in_frac, input integer sq_out_frac);
  integer sq_most;
  begin
    sq_most = sq_out_frac < 13 ? 7 : sq_out_frac < 15 ? 8 : 9;
    sq_uses_lookup = sq_precise_shape(sq_derivative, sq_out_frac) == 0
                  || sq_lookup_width(sq_derivative, sq_in_w, sq_in_frac, sq_out_frac) <= sq_most
                  || sq_lookup_frac(sq_derivative, sq_in_frac, sq_out_frac) + 3 <= sq_most ? 1 : 0;
  end
endfunction

// Clocks that sq_precise takes when pipelined.
function integer sq_precise_clocks(input integer sq_derivative, input integer sq_in_w,
                                   input integer sq_in_frac, input integer sq_out_frac);
  reg [39:0] sq_terms;
  begin
    sq_terms = sq_precise_shape(sq_derivative, sq_out_frac) >> 16;
    sq_terms = sq_terms & 40'hff;
    if (sq_uses_lookup(sq_derivative, sq_in_w, sq_in_frac, sq_out_frac) != 0) sq_precise_clocks = 2;
    else sq_precise_clocks = 3 + sq_terms[31:0] / 2;
    sq_precise_clocks = sq_precise_clocks + 1 - sq_derivative;
  end
endfunction

/* verilator lint_restore */
