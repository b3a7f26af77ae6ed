// The CRI sigmoid and its derivative from one pass used again and again. Each sample chooses the function
// and the level q, so accuracy trades against delay at a fixed area. Results equal those of sq_cri_sigmoid
// and sq_cri_derivative with Q = q.
//
// s_axis_tdata: {derivative, q - 1 in two bits, x}; x is two's complement with IN_FRAC fraction bits.
// m_axis_tdata: unsigned, OUT_FRAC bits, all of them fraction. tlast passes through with its sample.
// Latency: q + 2 clocks, and with PIPELINE those of sq_cri_start. Rate: one sample in q + 2 clocks.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_cri_iterative #(
    parameter integer IN_W       = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC    = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC   = 12,  // output fraction bits, 1 to 30
    parameter integer DERIVATIVE = 1,   // 0 leaves the derivative out, and ignores its bit
    parameter integer PIPELINE   = 1    // 1 puts registers in the step before the passes
) (
    input  wire                clk,
    input  wire                rst,
    input  wire [    IN_W+2:0] s_axis_tdata,
    input  wire                s_axis_tvalid,
    output wire                s_axis_tready,
    input  wire                s_axis_tlast,
    output wire [OUT_FRAC-1:0] m_axis_tdata,
    output reg                 m_axis_tvalid,
    input  wire                m_axis_tready,
    output reg                 m_axis_tlast
);

  `include "sq_cri.vh"

  localparam FRAC = sq_cri_frac(DERIVATIVE, OUT_FRAC);  // The sigmoid uses only the low bits of the numbers.
  localparam GAP_W = FRAC - 1, SUM_W = FRAC + 4;
  localparam TOP = DERIVATIVE != 0 ? 1 : 0;  // the last of the functions built
  localparam START_CLOCKS = PIPELINE * sq_cri_start_clocks(DERIVATIVE, FRAC);

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PIPELINE(PIPELINE)) check ();

  // The depth for each {derivative's peak, derivative, q - 1, pass}.
  function [64*GAP_W-1:0] depths(input integer out_frac);
    integer entry, position, is_derivative, fixed;
    begin
      for (entry = 0; entry < 64; entry = entry + 1) begin
        is_derivative = entry / 16 % 2 * DERIVATIVE;
        fixed = sq_cri_pass_depth(is_derivative, entry / 32 * is_derivative, entry / 4 % 4 + 1, entry % 4,
                                  sq_cri_frac(is_derivative, out_frac));
        for (position = 0; position < GAP_W; position = position + 1)
        depths[entry*GAP_W+position] = fixed[position];
      end
    end
  endfunction

  reg busy, derivative, above, live, mirror;
  reg [1:0] level;  // q - 1
  reg [2:0] passes;  // done so far
  reg [GAP_W-1:0] gap;
  reg [SUM_W-1:0] sum;

  wire free = !busy && (m_axis_tready || !m_axis_tvalid);
  wire ce, started, new_last, new_derivative;
  wire [1:0] new_level;

  assign s_axis_tready = ce && !rst;

  sq_pipeline #(
      .STAGES(START_CLOCKS)
  ) handshake (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tvalid(s_axis_tvalid),
      .ce           (ce),
      .m_axis_tvalid(started),
      .m_axis_tready(free)
  );

  sq_delay #(
      .WIDTH (4),
      .CLOCKS(START_CLOCKS)
  ) choices (
      .clk(clk),
      .ce (ce),
      .d  ({s_axis_tlast, s_axis_tdata[IN_W+2:IN_W]}),
      .q  ({new_last, new_derivative, new_level})
  );

  // The sum has doubled once for each pass, and once more.
  wire [SUM_W-3:0] scaled = sum[SUM_W-1:2] >> level;
  wire unused = &{1'b0, scaled};

  genvar f;
  generate
    if (DERIVATIVE < 0 || DERIVATIVE > 1) begin : g_bad_derivative
      sq_error_DERIVATIVE_must_be_0_or_1 error ();
    end
    for (f = 0; f <= TOP; f = f + 1) begin : g_function
      localparam OWN_FRAC = sq_cri_frac(f, OUT_FRAC);

      wire [OWN_FRAC-2:0] own_gap;
      wire [2:0] own_flags;
      wire [GAP_W+2:0] first;
      wire [OUT_FRAC-1:0] y;

      sq_cri_start #(
          .DERIVATIVE(f),
          .IN_W      (IN_W),
          .IN_FRAC   (IN_FRAC),
          .FRAC      (OWN_FRAC),
          .PIPELINE  (PIPELINE)
      ) start (
          .clk   (clk),
          .ce    (ce),
          .x     (s_axis_tdata[IN_W-1:0]),
          .gap   (own_gap),
          .above (own_flags[2]),
          .live  (own_flags[1]),
          .mirror(own_flags[0])
      );

      sq_delay #(
          .WIDTH (GAP_W + 3),
          .CLOCKS(START_CLOCKS - PIPELINE * sq_cri_start_clocks(f, OWN_FRAC))
      ) line_up (.clk(clk), .ce(ce), .d({{(FRAC - OWN_FRAC) {1'b0}}, own_gap, own_flags}), .q(first));

      sq_cri_finish #(
          .DERIVATIVE(f),
          .FRAC      (OWN_FRAC),
          .OUT_FRAC  (OUT_FRAC)
      ) finish (.sum(scaled[OWN_FRAC-2:0]), .mirror(mirror), .y(y));
    end
  endgenerate

  wire [GAP_W-1:0] depth, next_gap;
  wire [SUM_W-1:0] next_sum;
  wire next_above, next_live;

  sq_table #(
      .WIDTH   (GAP_W),
      .DEPTH   (64),
      .CONTENTS(depths(OUT_FRAC))
  ) depth_table (.address({mirror, derivative, level, passes[1:0]}), .word(depth));

  sq_cri_pass #(
      .GAP_W   (GAP_W),
      .USEFUL_W(GAP_W),
      .SUM_W   (SUM_W - 1)
  ) pass (
      .depth     (depth),
      .gap       (gap),
      .above     (above),
      .live      (live),
      .sum       (sum[SUM_W-2:0]),
      .next_gap  (next_gap),
      .next_above(next_above),
      .next_live (next_live),
      .next_sum  (next_sum)
  );

  wire finishing = busy && passes == {1'b0, level} + 3'd1;

  assign m_axis_tdata = derivative ? g_function[TOP].y : g_function[0].y;

  always @(posedge clk) begin
    if (free) begin
      {gap, above, live, mirror} <= new_derivative ? g_function[TOP].first : g_function[0].first;
      {m_axis_tlast, derivative, level} <= {new_last, new_derivative, new_level};
      {passes, sum} <= 0;
    end else if (busy) begin
      {gap, above, live, sum} <= {next_gap, next_above, next_live, next_sum};
      passes <= passes + 3'd1;
    end

    if (rst) {busy, m_axis_tvalid} <= 2'b00;
    else if (free) {busy, m_axis_tvalid} <= {started, 1'b0};
    else if (finishing) {busy, m_axis_tvalid} <= 2'b01;
  end

endmodule

`default_nettype wire
