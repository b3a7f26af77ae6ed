// The tanh paper's datapath: three layers of 5x5 convolution, activation and 2x2 max pool.
//
// In: unsigned pixels in raster order, one a beat, channel 0 lowest, with tlast on a frame's last.
// Out: the last map by row, column and channel, with tlast on a frame's last beat. A beat has one
// two's-complement lane of whole bytes, or as few more as the rate allows above 64 channels.
// From 12x12 up it takes a pixel every clock. Each pool leaves the next layer four times as long, so
// layer 1 is parallel and layers 2 and 3 are serial. See sq_frame_in for `frame_error`.
//
// `squash weights MODEL.onnx` writes every parameter for a trained network. The defaults are a toy.
`default_nettype none
// verilator lint_off TIMESCALEMOD
`include "sq_cnn3_example.vh"

module sq_cnn3 #(
    parameter integer ROWS       = 8,  // of the input; at least 8
    parameter integer COLUMNS    = 8,  // of the input; at least 8
    parameter integer CHANNELS_0 = 1,  // of the input
    parameter integer CHANNELS_1 = 1,  // out of each layer
    parameter integer CHANNELS_2 = 1,
    parameter integer CHANNELS_3 = 1,
    parameter integer IN_W       = 8,  // bits a channel in
    parameter [8*24-1:0] FUNCTION = "shift_tanh",  // the activation: see sq_activation
    parameter integer ACTIVATION_W    = 8,  // bits into the activation
    parameter integer ACTIVATION_FRAC = 5,  // of which fraction bits
    parameter integer OUT_FRAC        = 3,  // fraction bits out of it
    parameter integer Q               = 4,  // the CRI units' level
    parameter [63:0]  FAMILY  = "portable",  // see sq_conv
    parameter integer USE_DSP = 1,           // for the requantisers: see sq_multiply
    // Each layer's weights, as in sq_conv, and its scales and biases, as in sq_requantise.
    // Layer 1
    parameter integer DIGIT_W_1 = 8,
    parameter integer SUM_W_1 = `SQ_EXAMPLE_SUM_W_1,
    parameter SCHEDULE_1 = `SQ_EXAMPLE_SCHEDULE_1,
    parameter integer PAGES_1 = 1,
    parameter PAGE_1_1 = 0, PAGE_1_2 = 0, PAGE_1_3 = 0, PAGE_1_4 = 0, PAGE_1_5 = 0, PAGE_1_6 = 0, PAGE_1_7 = 0,
    parameter [CHANNELS_0*IN_W-1:0] PAD_VALUE_1 = 0,
    parameter integer MULTIPLIER_W_1 = 3,
    parameter integer OFFSET_W_1 = 10,
    parameter integer SHIFT_1 = 5,
    parameter integer TIES_TO_EVEN_1 = 0,
    parameter [CHANNELS_1*MULTIPLIER_W_1-1:0] MULTIPLIERS_1 = 3,
    parameter [CHANNELS_1*OFFSET_W_1-1:0] OFFSETS_1 = 16,
    // Layer 2
    parameter integer DIGIT_W_2 = 1,
    parameter integer SUM_W_2 = `SQ_EXAMPLE_SUM_W_2,
    parameter SCHEDULE_2 = `SQ_EXAMPLE_SCHEDULE_2,
    parameter integer PAGES_2 = 1,
    parameter PAGE_2_1 = 0, PAGE_2_2 = 0, PAGE_2_3 = 0, PAGE_2_4 = 0, PAGE_2_5 = 0, PAGE_2_6 = 0, PAGE_2_7 = 0,
    parameter [CHANNELS_1*sq_activation_width(FUNCTION, OUT_FRAC)-1:0] PAD_VALUE_2 = 0,
    parameter integer MULTIPLIER_W_2 = 3,
    parameter integer OFFSET_W_2 = 10,
    parameter integer SHIFT_2 = 2,
    parameter integer TIES_TO_EVEN_2 = 0,
    parameter [CHANNELS_2*MULTIPLIER_W_2-1:0] MULTIPLIERS_2 = 3,
    parameter [CHANNELS_2*OFFSET_W_2-1:0] OFFSETS_2 = 2,
    // Layer 3
    parameter integer DIGIT_W_3 = 1,
    parameter integer SUM_W_3 = `SQ_EXAMPLE_SUM_W_3,
    parameter SCHEDULE_3 = `SQ_EXAMPLE_SCHEDULE_3,
    parameter integer PAGES_3 = 1,
    parameter PAGE_3_1 = 0, PAGE_3_2 = 0, PAGE_3_3 = 0, PAGE_3_4 = 0, PAGE_3_5 = 0, PAGE_3_6 = 0, PAGE_3_7 = 0,
    parameter [CHANNELS_2*sq_activation_width(FUNCTION, OUT_FRAC)-1:0] PAD_VALUE_3 = 0,
    parameter integer MULTIPLIER_W_3 = 3,
    parameter integer OFFSET_W_3 = 10,
    parameter integer SHIFT_3 = 2,
    parameter integer TIES_TO_EVEN_3 = 0,
    parameter [CHANNELS_3*MULTIPLIER_W_3-1:0] MULTIPLIERS_3 = 3,
    parameter [CHANNELS_3*OFFSET_W_3-1:0] OFFSETS_3 = 2
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire [CHANNELS_0*IN_W-1:0] s_axis_tdata,
    input  wire                       s_axis_tvalid,
    output wire                       s_axis_tready,
    input  wire                       s_axis_tlast,
    output wire [lanes(CHANNELS_3, 64)*(OUT_FRAC/8+1)*8-1:0] m_axis_tdata,
    output wire                       m_axis_tvalid,
    input  wire                       m_axis_tready,
    output wire                       m_axis_tlast,
    output wire                       frame_error
);
  `include "sq_activation.vh"

  // The fewest lanes that divide the channels, and pass them all in so many clocks.
  function integer lanes(input integer channels, input integer clocks);
    integer n;
    begin
      lanes = channels;
      for (n = channels; n > 0; n = n - 1) if (channels % n == 0 && channels <= n * clocks) lanes = n;
    end
  endfunction

  localparam integer CODE_W = sq_activation_width(FUNCTION, OUT_FRAC), CODE_SIGNED = CODE_W - OUT_FRAC;
  localparam integer OUT_LANES = lanes(CHANNELS_3, 64);

  generate
    if (ROWS < 8 || COLUMNS < 8) begin : g_bad_size
      sq_error_ROWS_and_COLUMNS_must_be_at_least_8 error ();
    end
  endgenerate

  wire [CHANNELS_0*IN_W-1:0] map_0;
  wire [CHANNELS_1*CODE_W-1:0] map_1;
  wire [CHANNELS_2*CODE_W-1:0] map_2;
  wire [OUT_LANES*CODE_W-1:0] map_3;
  wire valid_0, valid_1, valid_2, valid_3, ready_0, ready_1, ready_2, ready_3;

  sq_frame_in #(.WIDTH(CHANNELS_0 * IN_W), .BEATS(ROWS * COLUMNS)) frame_in (
      .clk(clk), .rst(rst), .frame_error(frame_error), .s_axis_tlast(s_axis_tlast),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .m_axis_tdata(map_0), .m_axis_tvalid(valid_0), .m_axis_tready(ready_0)
  );

  sq_layer #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .CHANNELS(CHANNELS_0), .OUTPUTS(CHANNELS_1),
      .LANES(lanes(CHANNELS_1, 4)), .OUT_LANES(CHANNELS_1), .IN_W(IN_W), .IN_SIGNED(0),
      .FAMILY(FAMILY), .DIGIT_W(DIGIT_W_1), .SUM_W(SUM_W_1), .PAD_VALUE(PAD_VALUE_1), .SCHEDULE(SCHEDULE_1),
      .PAGES(PAGES_1), .PAGE_1(PAGE_1_1), .PAGE_2(PAGE_1_2), .PAGE_3(PAGE_1_3),
      .PAGE_4(PAGE_1_4), .PAGE_5(PAGE_1_5), .PAGE_6(PAGE_1_6), .PAGE_7(PAGE_1_7),
      .MULTIPLIER_W(MULTIPLIER_W_1), .OFFSET_W(OFFSET_W_1), .SHIFT(SHIFT_1), .USE_DSP(USE_DSP),
      .TIES_TO_EVEN(TIES_TO_EVEN_1), .MULTIPLIERS(MULTIPLIERS_1), .OFFSETS(OFFSETS_1),
      .FUNCTION(FUNCTION), .ACTIVATION_W(ACTIVATION_W), .ACTIVATION_FRAC(ACTIVATION_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q)
  ) layer_1 (
      .clk(clk), .rst(rst),
      .s_axis_tdata(map_0), .s_axis_tvalid(valid_0), .s_axis_tready(ready_0),
      .m_axis_tdata(map_1), .m_axis_tvalid(valid_1), .m_axis_tready(ready_1)
  );

  sq_layer #(
      .ROWS(ROWS / 2), .COLUMNS(COLUMNS / 2), .CHANNELS(CHANNELS_1), .OUTPUTS(CHANNELS_2),
      .LANES(lanes(CHANNELS_2, 16)), .OUT_LANES(CHANNELS_2), .IN_W(CODE_W), .IN_SIGNED(CODE_SIGNED),
      .FAMILY(FAMILY), .DIGIT_W(DIGIT_W_2), .SUM_W(SUM_W_2), .PAD_VALUE(PAD_VALUE_2), .SCHEDULE(SCHEDULE_2),
      .PAGES(PAGES_2), .PAGE_1(PAGE_2_1), .PAGE_2(PAGE_2_2), .PAGE_3(PAGE_2_3),
      .PAGE_4(PAGE_2_4), .PAGE_5(PAGE_2_5), .PAGE_6(PAGE_2_6), .PAGE_7(PAGE_2_7),
      .MULTIPLIER_W(MULTIPLIER_W_2), .OFFSET_W(OFFSET_W_2), .SHIFT(SHIFT_2), .USE_DSP(USE_DSP),
      .TIES_TO_EVEN(TIES_TO_EVEN_2), .MULTIPLIERS(MULTIPLIERS_2), .OFFSETS(OFFSETS_2),
      .FUNCTION(FUNCTION), .ACTIVATION_W(ACTIVATION_W), .ACTIVATION_FRAC(ACTIVATION_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q)
  ) layer_2 (
      .clk(clk), .rst(rst),
      .s_axis_tdata(map_1), .s_axis_tvalid(valid_1), .s_axis_tready(ready_1),
      .m_axis_tdata(map_2), .m_axis_tvalid(valid_2), .m_axis_tready(ready_2)
  );

  sq_layer #(
      .ROWS(ROWS / 4), .COLUMNS(COLUMNS / 4), .CHANNELS(CHANNELS_2), .OUTPUTS(CHANNELS_3),
      .LANES(lanes(CHANNELS_3, 64)), .OUT_LANES(OUT_LANES), .IN_W(CODE_W), .IN_SIGNED(CODE_SIGNED),
      .FAMILY(FAMILY), .DIGIT_W(DIGIT_W_3), .SUM_W(SUM_W_3), .PAD_VALUE(PAD_VALUE_3), .SCHEDULE(SCHEDULE_3),
      .PAGES(PAGES_3), .PAGE_1(PAGE_3_1), .PAGE_2(PAGE_3_2), .PAGE_3(PAGE_3_3),
      .PAGE_4(PAGE_3_4), .PAGE_5(PAGE_3_5), .PAGE_6(PAGE_3_6), .PAGE_7(PAGE_3_7),
      .MULTIPLIER_W(MULTIPLIER_W_3), .OFFSET_W(OFFSET_W_3), .SHIFT(SHIFT_3), .USE_DSP(USE_DSP),
      .TIES_TO_EVEN(TIES_TO_EVEN_3), .MULTIPLIERS(MULTIPLIERS_3), .OFFSETS(OFFSETS_3),
      .FUNCTION(FUNCTION), .ACTIVATION_W(ACTIVATION_W), .ACTIVATION_FRAC(ACTIVATION_FRAC), .OUT_FRAC(OUT_FRAC), .Q(Q)
  ) layer_3 (
      .clk(clk), .rst(rst),
      .s_axis_tdata(map_2), .s_axis_tvalid(valid_2), .s_axis_tready(ready_2),
      .m_axis_tdata(map_3), .m_axis_tvalid(valid_3), .m_axis_tready(ready_3)
  );

  sq_frame_out #(
      .LANES(OUT_LANES), .IN_W(CODE_W), .IN_SIGNED(CODE_SIGNED), .LANE_W((OUT_FRAC / 8 + 1) * 8),
      .BEATS((ROWS / 8) * (COLUMNS / 8) * CHANNELS_3 / OUT_LANES)
  ) frame_out (
      .clk(clk), .rst(rst), .m_axis_tlast(m_axis_tlast),
      .s_axis_tdata(map_3), .s_axis_tvalid(valid_3), .s_axis_tready(ready_3),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
