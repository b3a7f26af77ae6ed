// Says which fault is switched on: the one that +mutant=N names, where 0 is none.
// Under Yosys it drives nothing, and the prover ties its output to a constant.
module sq_mutant_select (
    output wire [15:0] mutant
);
`ifndef YOSYS
  reg [15:0] chosen;
  initial if (!$value$plusargs("mutant=%d", chosen)) $fatal(1, "a mutated module needs +mutant");
  assign mutant = chosen;
`endif
endmodule
