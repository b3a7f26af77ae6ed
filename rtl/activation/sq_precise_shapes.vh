// Data written by `squash tables`. Do not edit.
// A label is OUT_FRAC, plus 100 for the derivative.

// {ZONES, PIECE_W, TERMS, GUARD, SLOPE_W} of sq_precise_pieces, or 0 where there is no table.
function [39:0] sq_precise_shape(input integer sq_derivative, input integer sq_out_frac);
  begin
    sq_precise_shape = 0;
    case (100 * sq_derivative + sq_out_frac)
      7: sq_precise_shape = {8'd2, 8'd3, 8'd4, 8'd3, 8'd6};  // seed 131
      8: sq_precise_shape = {8'd3, 8'd4, 8'd4, 8'd3, 8'd6};  // seed 5
      9: sq_precise_shape = {8'd3, 8'd4, 8'd6, 8'd3, 8'd7};  // seed 103
      10: sq_precise_shape = {8'd3, 8'd4, 8'd7, 8'd4, 8'd9};  // seed 210
      11: sq_precise_shape = {8'd4, 8'd5, 8'd7, 8'd4, 8'd9};  // seed 51
      12: sq_precise_shape = {8'd4, 8'd5, 8'd8, 8'd5, 8'd11};  // seed 31
      13: sq_precise_shape = {8'd4, 8'd6, 8'd8, 8'd4, 8'd10};  // seed 14
      14: sq_precise_shape = {8'd5, 8'd6, 8'd10, 8'd5, 8'd12};  // seed 6
      15: sq_precise_shape = {8'd5, 8'd7, 8'd9, 8'd4, 8'd11};  // seed 2
      16: sq_precise_shape = {8'd5, 8'd7, 8'd11, 8'd5, 8'd13};  // seed 6
      17: sq_precise_shape = {8'd6, 8'd8, 8'd10, 8'd5, 8'd13};  // seed 1
      108: sq_precise_shape = {8'd3, 8'd4, 8'd4, 8'd2, 8'd5};  // seed 64
      109: sq_precise_shape = {8'd3, 8'd4, 8'd5, 8'd3, 8'd7};  // seed 73
      110: sq_precise_shape = {8'd3, 8'd4, 8'd6, 8'd3, 8'd8};  // seed 93
      111: sq_precise_shape = {8'd4, 8'd4, 8'd9, 8'd4, 8'd10};  // seed 41
      112: sq_precise_shape = {8'd4, 8'd5, 8'd7, 8'd4, 8'd10};  // seed 14
      113: sq_precise_shape = {8'd4, 8'd5, 8'd9, 8'd5, 8'd12};  // seed 40
      114: sq_precise_shape = {8'd5, 8'd6, 8'd9, 8'd4, 8'd11};  // seed 7
      115: sq_precise_shape = {8'd5, 8'd6, 8'd10, 8'd6, 8'd14};  // seed 5
      116: sq_precise_shape = {8'd5, 8'd7, 8'd11, 8'd4, 8'd12};  // seed 0
      default: ;
    endcase
  end
endfunction
