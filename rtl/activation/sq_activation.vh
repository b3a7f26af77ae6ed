// Constants of the activation units, for the logic around them. Include it inside a module:
//
//   `include "sq_activation.vh"
//   localparam LATENCY = sq_activation_latency("cri_sigmoid", IN_W, IN_FRAC, OUT_FRAC, Q, PIPELINE);
//
// A unit's name is its module's, without sq_. Units that have no Q ignore that argument.

// A parent and its child may both include this file.
/* verilator lint_save */
/* verilator lint_off VARHIDDEN */

`include "sq_cri.vh"
`include "sq_precise.vh"
`include "sq_shipped.vh"

// Bits of the output y, for a unit whose y stays under 1: any but "gelu", "silu" and "softplus".
function integer sq_activation_width(input [8*24-1:0] sq_name, input integer sq_out_frac);
  begin
    if (sq_name == "tanh" || sq_name == "cri_tanh" || sq_name == "shift_tanh")
      sq_activation_width = sq_out_frac + 1;
    else sq_activation_width = sq_out_frac;
  end
endfunction

// Bits of the output y, for any unit.
function integer sq_activation_y_width(input [8*24-1:0] sq_name, input integer sq_in_w,
                                       input integer sq_in_frac, input integer sq_out_frac);
  begin
    if (sq_shipped_label(sq_name, sq_in_w, sq_in_frac, sq_out_frac) != 0)
      sq_activation_y_width = sq_in_w - sq_in_frac + sq_out_frac;
    else sq_activation_y_width = sq_activation_width(sq_name, sq_out_frac);
  end
endfunction

// Enabled clocks from x to y.
function integer sq_activation_latency(input [8*24-1:0] sq_name, input integer sq_in_w,
                                       input integer sq_in_frac, input integer sq_out_frac,
                                       input integer sq_q, input integer sq_pipeline);
  begin
    if (sq_pipeline == 0) sq_activation_latency = 0;
    else if (sq_name == "relu") sq_activation_latency = 1;
    else if (sq_name == "shift_tanh") sq_activation_latency = 2;
    else if (sq_name == "sigmoid")
      sq_activation_latency = sq_precise_clocks(0, sq_in_w, sq_in_frac, sq_out_frac);
    else if (sq_name == "sigmoid_derivative")
      sq_activation_latency = sq_precise_clocks(1, sq_in_w, sq_in_frac, sq_out_frac);
    else if (sq_name == "tanh")
      sq_activation_latency = sq_precise_clocks(0, sq_in_w, sq_in_frac - 1, sq_out_frac + 1);
    else if (sq_shipped_label(sq_name, sq_in_w, sq_in_frac, sq_out_frac) != 0)
      sq_activation_latency = sq_shipped_clocks(sq_shipped_label(sq_name, sq_in_w, sq_in_frac, sq_out_frac));
    else if (sq_name == "cri_derivative")
      sq_activation_latency = sq_cri_start_clocks(1, sq_cri_frac(1, sq_out_frac)) + sq_q + 2;
    else sq_activation_latency = sq_q + 2;
  end
endfunction

/* verilator lint_restore */
