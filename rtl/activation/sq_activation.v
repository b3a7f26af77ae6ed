// Any one of the activation units, chosen by name.
//
// x: two's complement, IN_FRAC fraction bits. y: OUT_FRAC fraction bits; its width and sign are the unit's.
// Latency: see sq_activation_latency. Rate: one sample a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_activation #(
    parameter [8*24-1:0] FUNCTION = "cri_sigmoid",  // a unit's module name, without sq_
    parameter integer    IN_W     = 16,             // input bits
    parameter integer    IN_FRAC  = 12,             // input fraction bits
    parameter integer    OUT_FRAC = 12,             // output fraction bits
    parameter integer    Q        = 4,              // the CRI units' level
    parameter integer    PIPELINE = 0               // 0 is combinational, 1 is pipelined
) (
    input  wire clk,
    input  wire ce,
    input  wire [IN_W-1:0] x,
    output wire [sq_activation_y_width(FUNCTION, IN_W, IN_FRAC, OUT_FRAC)-1:0] y
);

  `include "sq_activation.vh"

  generate
    if (FUNCTION == "cri_sigmoid") begin : g_cri_sigmoid
      sq_cri_sigmoid #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "cri_derivative") begin : g_cri_derivative
      sq_cri_derivative #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "cri_tanh") begin : g_cri_tanh
      sq_cri_tanh #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "shift_tanh") begin : g_shift_tanh
      sq_shift_tanh #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "sigmoid") begin : g_sigmoid
      sq_sigmoid #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "sigmoid_derivative") begin : g_sigmoid_derivative
      sq_sigmoid_derivative #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "tanh") begin : g_tanh
      sq_tanh #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "relu") begin : g_relu
      sq_relu #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "gelu") begin : g_gelu
      sq_gelu #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "silu") begin : g_silu
      sq_silu #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else if (FUNCTION == "softplus") begin : g_softplus
      sq_softplus #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE))
          unit (.clk(clk), .ce(ce), .x(x), .y(y));
    end else begin : g_bad_function
      sq_error_FUNCTION_must_name_an_activation_unit error ();
    end
  endgenerate

endmodule

`default_nettype wire
