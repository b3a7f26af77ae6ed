// Two products, each of an unsigned byte and a signed one. The "ice40" form is one DSP block in its 8 x 8 mode.
//
// Latency: two clocks. Rate: one pair a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_products #(
    parameter [63:0] FAMILY = "portable"  // or "ice40"
) (
    input  wire        clk,
    input  wire [15:0] x,
    input  wire [15:0] weights,
    output wire [31:0] products
);
  genvar n;
  generate
    if (FAMILY == "portable") begin : g_portable
      for (n = 0; n < 2; n = n + 1) begin : g_product
        reg [7:0] code, weight;
        (* keep *) reg signed [15:0] product;
        always @(posedge clk) begin
          {code, weight} <= {x[8*n+:8], weights[8*n+:8]};
          product <= $signed({1'b0, code}) * $signed(weight);
        end
        assign products[16*n+:16] = product;
      end
    end else if (FAMILY == "ice40") begin : g_ice40
      wire [2:0] unused;
      SB_MAC16 #(
          .MODE_8x8(1'b1), .A_SIGNED(1'b0), .B_SIGNED(1'b1), .A_REG(1'b1), .B_REG(1'b1),
          .TOP_8x8_MULT_REG(1'b1), .BOT_8x8_MULT_REG(1'b1), .TOPOUTPUT_SELECT(2'd2), .BOTOUTPUT_SELECT(2'd2)
      ) block (
          .CLK(clk), .CE(1'b1), .A(x), .B(weights), .C(16'd0), .D(16'd0), .O(products),
          .AHOLD(1'b0), .BHOLD(1'b0), .CHOLD(1'b0), .DHOLD(1'b0), .OHOLDTOP(1'b0), .OHOLDBOT(1'b0),
          .IRSTTOP(1'b0), .IRSTBOT(1'b0), .ORSTTOP(1'b0), .ORSTBOT(1'b0),
          .OLOADTOP(1'b0), .OLOADBOT(1'b0), .ADDSUBTOP(1'b0), .ADDSUBBOT(1'b0),
          .CI(1'b0), .ACCUMCI(1'b0), .SIGNEXTIN(1'b0), .CO(unused[0]), .ACCUMCO(unused[1]), .SIGNEXTOUT(unused[2])
      );
    end else begin : g_bad_family
      sq_error_FAMILY_must_be_portable_or_ice40 error ();
    end
  endgenerate
endmodule

`default_nettype wire
