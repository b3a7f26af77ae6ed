// The CRI paper's constants, and the sizes that follow from them. Include it inside a module.
// Argument names start with sq_ so that they hide none of the including module's names.

// A parent and its child may both include this file.
/* verilator lint_save */
/* verilator lint_off VARHIDDEN */

// Fraction bits of the arithmetic inside a unit.
function integer sq_cri_frac(input integer sq_derivative, input integer sq_out_frac);
  begin
    if (sq_derivative != 0) sq_cri_frac = sq_out_frac < 6 ? 8 : sq_out_frac + 2;
    else sq_cri_frac = sq_out_frac < 5 ? 6 : sq_out_frac + 1;
  end
endfunction

// A constant given in millionths, rounded to sq_frac fraction bits. The result is below 2^31.
function integer sq_cri_fixed(input integer sq_millionths, input integer sq_frac);
  reg [63:0] sq_wide;
  begin
    sq_wide = ({32'd0, sq_millionths} << sq_frac) + 64'd500000;
    sq_wide = sq_wide / 64'd1000000;
    sq_cri_fixed = sq_wide[31:0];
  end
endfunction

// The depth for level sq_q, in millionths: the sigmoid's, or depth b of the derivative.
function integer sq_cri_depth(input integer sq_derivative, input integer sq_q);
  begin
    case (sq_q)
      1: sq_cri_depth = sq_derivative != 0 ? 112660 : 308950;
      2: sq_cri_depth = sq_derivative != 0 ? 101500 : 280940;
      3: sq_cri_depth = sq_derivative != 0 ? 96340 : 265880;
      default: sq_cri_depth = sq_derivative != 0 ? 95470 : 263800;
    endcase
  end
endfunction

// The depth that pass sq_pass (from 0) of level sq_q subtracts from its gap. The paper's depth falls to
// a quarter in each pass, but the gap is kept doubled, so here it halves. At the derivative's peak the
// first pass is done by sq_cri_start, which leaves a depth of a/4 = (n - 1/4)/2 and one pass fewer.
function integer sq_cri_pass_depth(input integer sq_derivative, input integer sq_peak, input integer sq_q,
                                   input integer sq_pass, input integer sq_frac);
  begin
    if (sq_pass + sq_peak >= sq_q) sq_cri_pass_depth = 0;
    else if (sq_peak != 0) sq_cri_pass_depth = sq_cri_fixed(43391, sq_frac - sq_pass - 1);
    else sq_cri_pass_depth = sq_cri_fixed(sq_cri_depth(sq_derivative, sq_q), sq_frac - sq_pass);
  end
endfunction

// The slope m of the derivative's tangents, with sq_frac + 2 fraction bits.
function integer sq_cri_slope(input integer sq_frac);
  sq_cri_slope = sq_cri_fixed(96225, sq_frac + 2);
endfunction

// Clocks that sq_cri_start takes when pipelined: for the derivative, one more for each 1 in m.
function integer sq_cri_start_clocks(input integer sq_derivative, input integer sq_frac);
  integer sq_rest;
  begin
    sq_cri_start_clocks = 1;
    for (sq_rest = sq_derivative != 0 ? sq_cri_slope(sq_frac) : 0; sq_rest > 0; sq_rest = sq_rest / 2)
    sq_cri_start_clocks = sq_cri_start_clocks + sq_rest % 2;
  end
endfunction

/* verilator lint_restore */
