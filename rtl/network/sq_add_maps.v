// a * A_WEIGHT + b * B_WEIGHT, exactly, for each pair of codes of two maps. The input ports are sq_pair's.
//
// Latency one clock if both weights are powers of two, of either sign, and otherwise four; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_add_maps #(
    parameter integer CHANNELS = 4,
    parameter integer LANES    = 2,  // channels a beat; divides CHANNELS
    parameter integer A_W      = 4,  // bits a code
    parameter integer B_W      = 4,
    parameter integer A_SIGNED = 1,  // 1: two's complement
    parameter integer B_SIGNED = 0,
    parameter integer A_TIMES  = 1,  // 1, or where this map is one pixel, the pixels of the other
    parameter integer B_TIMES  = 1,
    parameter integer OUT_W    = 8,  // bits a sum; enough for every input
    parameter integer WEIGHT_W = 4,  // bits a weight, two's complement
    parameter integer USE_DSP  = 1,  // see sq_multiply
    parameter [WEIGHT_W-1:0] A_WEIGHT = 1,
    parameter [WEIGHT_W-1:0] B_WEIGHT = 1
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
  localparam A_NEGATIVE = A_WEIGHT[WEIGHT_W-1], B_NEGATIVE = B_WEIGHT[WEIGHT_W-1];
  localparam [WEIGHT_W-1:0] A_SIZE = A_NEGATIVE ? -A_WEIGHT : A_WEIGHT, B_SIZE = B_NEGATIVE ? -B_WEIGHT : B_WEIGHT;
  localparam A_SHIFTS = (A_SIZE & (A_SIZE - 1'b1)) == 0, B_SHIFTS = (B_SIZE & (B_SIZE - 1'b1)) == 0;
  localparam integer TERM_W = OUT_W + A_W + B_W + WEIGHT_W + 2;  // more than any term needs

  wire [LANES*A_W-1:0] a;
  wire [LANES*B_W-1:0] b;
  wire ce;

  sq_pair #(
      .A_BITS(LANES * A_W), .B_BITS(LANES * B_W), .BEATS(CHANNELS / LANES), .A_TIMES(A_TIMES), .B_TIMES(B_TIMES),
      .STAGES(A_SHIFTS && B_SHIFTS ? 1 : 4)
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
    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      wire [A_W:0] x = {A_SIGNED != 0 && a[n*A_W+A_W-1], a[n*A_W+:A_W]};
      wire [B_W:0] y = {B_SIGNED != 0 && b[n*B_W+B_W-1], b[n*B_W+:B_W]};
      wire [TERM_W-1:0] first, second;
      wire unused = &{first, second};
      reg [OUT_W-1:0] sum;

      if (A_SHIFTS && B_SHIFTS) begin : g_shifts
        wire [TERM_W-1:0] x_shifted = {{(TERM_W - A_W - 1) {x[A_W]}}, x} << $clog2(A_SIZE);
        wire [TERM_W-1:0] y_shifted = {{(TERM_W - B_W - 1) {y[B_W]}}, y} << $clog2(B_SIZE);
        assign first  = A_NEGATIVE ? -x_shifted : x_shifted;
        assign second = B_NEGATIVE ? -y_shifted : y_shifted;
      end else begin : g_products
        sq_multiply #(.A_W(A_W + 1), .B_W(WEIGHT_W), .USE_DSP(A_SHIFTS ? 0 : USE_DSP)) a_times (
            .clk(clk), .ce(ce), .a(x), .b(A_WEIGHT), .product(first[A_W+WEIGHT_W:0])
        );
        sq_multiply #(.A_W(B_W + 1), .B_W(WEIGHT_W), .USE_DSP(B_SHIFTS ? 0 : USE_DSP)) b_times (
            .clk(clk), .ce(ce), .a(y), .b(B_WEIGHT), .product(second[B_W+WEIGHT_W:0])
        );
        assign first[TERM_W-1:A_W+WEIGHT_W+1]  = {(OUT_W + B_W + 1) {first[A_W+WEIGHT_W]}};
        assign second[TERM_W-1:B_W+WEIGHT_W+1] = {(OUT_W + A_W + 1) {second[B_W+WEIGHT_W]}};
      end

      always @(posedge clk) if (ce) sum <= first[OUT_W-1:0] + second[OUT_W-1:0];
      assign m_axis_tdata[n*OUT_W+:OUT_W] = sum;
    end
  endgenerate
endmodule

`default_nettype wire
