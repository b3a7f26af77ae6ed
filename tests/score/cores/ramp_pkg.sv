package ramp_pkg;
  typedef logic signed [7:0] in_t;
  typedef struct packed {
    logic whole;
    logic [5:0] fraction;
  } out_t;
  function automatic logic [6:0] evaluate(in_t x);
    return x < -32 ? 0 : x > 32 ? 64 : 7'(x + 32);
  endfunction
endpackage
