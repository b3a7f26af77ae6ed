// The latency of sq_piecewise. Include it inside a module.

// A parent and its child may both include this file.
/* verilator lint_save */
/* verilator lint_off VARHIDDEN */

// Clocks that the adders of sq_piecewise_product take when pipelined: two adders a clock, and at least one.
function integer sq_piecewise_product_clocks(input integer sq_terms, input integer sq_bends);
  sq_piecewise_product_clocks = sq_terms == 0 ? 1 : (sq_bends + 1) / 2 + sq_terms / 2;
endfunction

// Clocks that sq_piecewise takes when pipelined.
function integer sq_piecewise_clocks(input integer sq_terms, input integer sq_bends);
  sq_piecewise_clocks = 6 + sq_piecewise_product_clocks(sq_terms, sq_bends);
endfunction

/* verilator lint_restore */
