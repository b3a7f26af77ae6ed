// One layer of sq_cnn3: a 5x5 convolution padded by 2, a 2x2 max pool, a requantiser and an activation.
//
// The activation never falls as its input rises, so it follows the pool, where there are a quarter as many
// values. A FIFO evens out the pool's bursts, and LANES requantisers then serve all the channels.
// In: a pixel a beat. Out: OUT_LANES channels a beat.
`default_nettype none
// verilator lint_off TIMESCALEMOD
`include "sq_cnn3_example.vh"

module sq_layer #(
    parameter integer ROWS      = 8,  // of the input
    parameter integer COLUMNS   = 8,  // of the input
    parameter integer CHANNELS  = 1,  // of the input
    parameter integer OUTPUTS   = 1,  // channels out
    parameter integer LANES     = 1,  // requantisers and activation units; divides OUTPUTS
    parameter integer OUT_LANES = 1,  // channels a beat out; a multiple of LANES
    parameter integer IN_W      = 8,  // bits a code in
    parameter integer IN_SIGNED = 0,  // 1: two's complement
    // See sq_conv.
    parameter [63:0] FAMILY = "portable",
    parameter integer DIGIT_W = 8,
    parameter integer SUM_W = `SQ_EXAMPLE_SUM_W_1,
    parameter [CHANNELS*IN_W-1:0] PAD_VALUE = 0,
    parameter SCHEDULE = `SQ_EXAMPLE_SCHEDULE_1,
    parameter integer PAGES = 1,
    parameter PAGE_1 = 0, PAGE_2 = 0, PAGE_3 = 0, PAGE_4 = 0, PAGE_5 = 0, PAGE_6 = 0, PAGE_7 = 0,
    // See sq_requantise.
    parameter integer MULTIPLIER_W = 3,
    parameter integer OFFSET_W = 10,
    parameter integer SHIFT = 5,
    parameter integer TIES_TO_EVEN = 0,
    parameter integer USE_DSP = 1,
    parameter [OUTPUTS*MULTIPLIER_W-1:0] MULTIPLIERS = 3,
    parameter [OUTPUTS*OFFSET_W-1:0] OFFSETS = 16,
    // See sq_activation. ACTIVATION_W and ACTIVATION_FRAC are its IN_W and IN_FRAC.
    parameter [8*24-1:0] FUNCTION = "shift_tanh",
    parameter integer ACTIVATION_W = 8,
    parameter integer ACTIVATION_FRAC = 5,
    parameter integer OUT_FRAC = 3,
    parameter integer Q = 4
) (
    input  wire                                                         clk,
    input  wire                                                         rst,
    input  wire [                                    CHANNELS*IN_W-1:0] s_axis_tdata,
    input  wire                                                         s_axis_tvalid,
    output wire                                                         s_axis_tready,
    output wire [OUT_LANES*sq_activation_width(FUNCTION, OUT_FRAC)-1:0] m_axis_tdata,
    output wire                                                         m_axis_tvalid,
    input  wire                                                         m_axis_tready
);
  `include "sq_activation.vh"
  localparam integer OUT_W = sq_activation_width(FUNCTION, OUT_FRAC);

  generate
    if (sq_shipped_label(FUNCTION, 0, 0, OUT_FRAC) != 0) begin : g_bad_function
      sq_error_FUNCTION_must_have_an_output_under_1 error ();
    end
  endgenerate

  wire [OUTPUTS*SUM_W-1:0] sums, pooled, queued;
  wire [LANES*SUM_W-1:0] narrow;
  wire [LANES*ACTIVATION_W-1:0] scaled;
  wire [LANES*OUT_W-1:0] activated;
  wire sums_valid, pooled_valid, queued_valid, narrow_valid, scaled_valid, activated_valid;
  wire sums_ready, pooled_ready, queued_ready, narrow_ready, scaled_ready, activated_ready;
  wire unused_last;

  sq_conv #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .CHANNELS(CHANNELS), .OUTPUTS(OUTPUTS), .KERNEL_ROWS(5), .KERNEL_COLUMNS(5),
      .STRIDE_ROWS(1), .STRIDE_COLUMNS(1), .PAD_TOP(2), .PAD_LEFT(2), .PAD_BOTTOM(2), .PAD_RIGHT(2),
      .IN_W(IN_W), .IN_SIGNED(IN_SIGNED), .SUM_W(SUM_W), .PAD_VALUE(PAD_VALUE),
      .FAMILY(FAMILY), .DIGIT_W(DIGIT_W), .SCHEDULE(SCHEDULE),
      .PAGES(PAGES), .PAGE_1(PAGE_1), .PAGE_2(PAGE_2), .PAGE_3(PAGE_3), .PAGE_4(PAGE_4), .PAGE_5(PAGE_5),
      .PAGE_6(PAGE_6), .PAGE_7(PAGE_7)
  ) conv (
      .clk(clk), .rst(rst),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .m_axis_tdata(sums), .m_axis_tvalid(sums_valid), .m_axis_tready(sums_ready)
  );

  sq_pool #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .CHANNELS(OUTPUTS), .LANES(OUTPUTS), .KERNEL_ROWS(2), .KERNEL_COLUMNS(2),
      .STRIDE_ROWS(2), .STRIDE_COLUMNS(2), .IN_W(SUM_W), .IN_SIGNED(1), .AVERAGE(0)
  ) pool (
      .clk(clk), .rst(rst),
      .s_axis_tdata(sums), .s_axis_tvalid(sums_valid), .s_axis_tready(sums_ready),
      .m_axis_tdata(pooled), .m_axis_tvalid(pooled_valid), .m_axis_tready(pooled_ready)
  );

  // A pooled row arrives in half the time that it takes to leave.
  sq_fifo #(.WIDTH(OUTPUTS * SUM_W), .DEPTH(COLUMNS / 4 + 2)) fifo (
      .clk(clk), .rst(rst),
      .s_axis_tdata(pooled), .s_axis_tvalid(pooled_valid), .s_axis_tready(pooled_ready),
      .m_axis_tdata(queued), .m_axis_tvalid(queued_valid), .m_axis_tready(queued_ready)
  );

  sq_gearbox #(.IN_W(OUTPUTS * SUM_W), .OUT_W(LANES * SUM_W)) split (
      .clk(clk), .rst(rst),
      .s_axis_tdata(queued), .s_axis_tvalid(queued_valid), .s_axis_tready(queued_ready),
      .m_axis_tdata(narrow), .m_axis_tvalid(narrow_valid), .m_axis_tready(narrow_ready)
  );

  sq_requantise #(
      .CHANNELS(OUTPUTS), .LANES(LANES), .IN_W(SUM_W), .IN_SIGNED(1), .MULTIPLIER_W(MULTIPLIER_W),
      .OFFSET_W(OFFSET_W), .SHIFT(SHIFT), .OUT_W(ACTIVATION_W), .OUT_SIGNED(1), .USE_DSP(USE_DSP),
      .TIES_TO_EVEN(TIES_TO_EVEN), .MULTIPLIERS(MULTIPLIERS), .OFFSETS(OFFSETS)
  ) requantise (
      .clk(clk), .rst(rst),
      .s_axis_tdata(narrow), .s_axis_tvalid(narrow_valid), .s_axis_tready(narrow_ready),
      .m_axis_tdata(scaled), .m_axis_tvalid(scaled_valid), .m_axis_tready(scaled_ready)
  );

  sq_activation_axis #(
      .FUNCTION(FUNCTION), .IN_W(ACTIVATION_W), .IN_FRAC(ACTIVATION_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q), .LANES(LANES)
  ) activation (
      .clk(clk), .rst(rst),
      .s_axis_tdata(scaled), .s_axis_tvalid(scaled_valid), .s_axis_tready(scaled_ready), .s_axis_tlast(1'b0),
      .m_axis_tdata(activated), .m_axis_tvalid(activated_valid), .m_axis_tready(activated_ready),
      .m_axis_tlast(unused_last)
  );

  sq_gearbox #(.IN_W(LANES * OUT_W), .OUT_W(OUT_LANES * OUT_W)) gather (
      .clk(clk), .rst(rst),
      .s_axis_tdata(activated), .s_axis_tvalid(activated_valid), .s_axis_tready(activated_ready),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
