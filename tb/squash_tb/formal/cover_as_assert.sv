// A Yosys techmap rule. A cover statement is reachable exactly if the assertion of its opposite fails.
module \$cover (A, EN);
  input A, EN;
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
