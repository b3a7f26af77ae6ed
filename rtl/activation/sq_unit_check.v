// Stops elaboration unless an activation unit's common parameters are legal. It holds no logic.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_unit_check #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64; may exceed IN_W
    parameter integer OUT_FRAC = 12,  // output fraction bits, 1 to 30
    parameter integer PIPELINE = 0,   // 0 or 1
    parameter integer PRECISE  = 0    // 1 for a precise unit, whose OUT_FRAC ends at 16
) ();

  generate
    if (IN_W < 2 || IN_W > 64) begin : g_bad_in_w
      sq_error_IN_W_must_be_2_to_64 error ();
    end
    if (IN_FRAC < 0 || IN_FRAC > 64) begin : g_bad_in_frac
      sq_error_IN_FRAC_must_be_0_to_64 error ();
    end
    if (PRECISE != 0 && (OUT_FRAC < 1 || OUT_FRAC > 16)) begin : g_bad_precise_out_frac
      sq_error_OUT_FRAC_must_be_1_to_16 error ();
    end else if (OUT_FRAC < 1 || OUT_FRAC > 30) begin : g_bad_out_frac
      sq_error_OUT_FRAC_must_be_1_to_30 error ();
    end
    if (PIPELINE < 0 || PIPELINE > 1) begin : g_bad_pipeline
      sq_error_PIPELINE_must_be_0_or_1 error ();
    end
  endgenerate

endmodule

`default_nettype wire
