// (a - A_ZERO) * (b - B_ZERO), exactly, for each pair of codes of two maps. The input ports are sq_pair's.
//
// Latency four clocks; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_mul_maps #(
    parameter integer CHANNELS = 4,
    parameter integer LANES    = 2,  // channels a beat; divides CHANNELS
    parameter integer A_W      = 4,  // bits a code
    parameter integer B_W      = 4,
    parameter integer A_SIGNED = 1,  // 1: two's complement
    parameter integer B_SIGNED = 0,
    parameter integer A_TIMES  = 1,  // 1, or where this map is one pixel, the pixels of the other
    parameter integer B_TIMES  = 1,
    parameter integer X_W      = 4,  // bits of a - A_ZERO, two's complement; at least A_W
    parameter integer Y_W      = 5,  // likewise for b
    parameter integer OUT_W    = 8,  // bits a product; enough for every input, and at most X_W + Y_W
    parameter integer USE_DSP  = 1,  // see sq_multiply
    parameter [X_W-1:0] A_ZERO = 0,
    parameter [Y_W-1:0] B_ZERO = 0
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire [LANES*(A_W+B_W)-1:0] s_axis_tdata,
    input  wire [                1:0] s_axis_tvalid,
    output wire [                1:0] s_axis_tready,
    output wire [    LANES*OUT_W-1:0] m_axis_tdata,
    output wire                       m_axis_tvalid,
    input  wire                       m_axis_tready
);
  wire [LANES*A_W-1:0] a;
  wire [LANES*B_W-1:0] b;
  wire ce;

  sq_pair #(
      .A_BITS(LANES * A_W), .B_BITS(LANES * B_W), .BEATS(CHANNELS / LANES), .A_TIMES(A_TIMES), .B_TIMES(B_TIMES),
      .STAGES(4)
  ) pair (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .a(a), .b(b), .ce(ce), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );

  genvar n;
  generate
    if (LANES < 1 || CHANNELS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_CHANNELS error ();
    end
    if (X_W < A_W || Y_W < B_W || OUT_W > X_W + Y_W) begin : g_bad_widths
      sq_error_X_W_and_Y_W_must_hold_the_codes_and_OUT_W error ();
    end
    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      wire [X_W+Y_W-1:0] product;
      wire unused = &product;
      reg [X_W-1:0] x;
      reg [Y_W-1:0] y;

      always @(posedge clk)
        if (ce) begin
          x <= {{(X_W - A_W) {A_SIGNED != 0 && a[n*A_W+A_W-1]}}, a[n*A_W+:A_W]} - A_ZERO;
          y <= {{(Y_W - B_W) {B_SIGNED != 0 && b[n*B_W+B_W-1]}}, b[n*B_W+:B_W]} - B_ZERO;
        end
      sq_multiply #(.A_W(X_W), .B_W(Y_W), .USE_DSP(USE_DSP)) multiply (
          .clk(clk), .ce(ce), .a(x), .b(y), .product(product)
      );
      assign m_axis_tdata[n*OUT_W+:OUT_W] = product[OUT_W-1:0];
    end
  endgenerate
endmodule

`default_nettype wire
