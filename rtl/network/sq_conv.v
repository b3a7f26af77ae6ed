// A convolution with constant weights: a splitter of pixels into digits, a window, and sq_dot.
//
// In: a pixel a beat, in raster order, channel 0 lowest. Out: the exact two's-complement sums of one window
// position a beat, output 0 lowest. squash_model.engine.constant_engine gives every parameter. Groups need none:
// the schedule joins each output only to its own group's channels.
//
// A pixel takes one clock for each DIGIT_W bits of IN_W, and a window position takes that times the schedule's
// phases. The latency is that of the three parts together.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_conv #(
    parameter integer ROWS           = 2,  // of the input map
    parameter integer COLUMNS        = 3,  // of the input map
    parameter integer CHANNELS       = 1,  // of the input map
    parameter integer OUTPUTS        = 1,  // channels of the output map
    parameter integer KERNEL_ROWS    = 1,  // the window's height
    parameter integer KERNEL_COLUMNS = 2,  // the window's width
    parameter integer STRIDE_ROWS    = 1,  // rows between window positions
    parameter integer STRIDE_COLUMNS = 1,  // columns between window positions
    parameter integer DILATION_ROWS = 1, DILATION_COLUMNS = 1,  // cells between taps
    parameter integer PAD_TOP        = 0,  // rows of padding above
    parameter integer PAD_LEFT       = 0,  // columns of padding to the left
    parameter integer PAD_BOTTOM     = 0,  // rows of padding below
    parameter integer PAD_RIGHT      = 0,  // columns of padding to the right
    parameter integer IN_W           = 4,  // bits a channel
    parameter integer IN_SIGNED      = 0,  // 1 if the input is two's complement
    parameter integer SUM_W          = 7,  // bits a sum
    parameter [CHANNELS*IN_W-1:0] PAD_VALUE = 0,  // the pixel that padding reads as
    parameter [63:0] FAMILY = "portable",  // or "xc7", for three-input adders from primitives
    parameter integer DIGIT_W = 2,  // bits of each channel that are handled at once
    // The weights, as sq_dot describes. The default is the kernel (3, -2).
    parameter SCHEDULE = {
      288'h5c4ed01e_00030005_08100001_08180002_08000001_14000040_ffffffff_ffffffd3_00000001,
      256'h00000000_00000001_00000001_00000007_00000001_00000002_00000002_00000002
    },
    parameter integer PAGES = 1,  // SCHEDULE, and so many less one of these:
    parameter PAGE_1 = 0, PAGE_2 = 0, PAGE_3 = 0, PAGE_4 = 0, PAGE_5 = 0, PAGE_6 = 0, PAGE_7 = 0, PAGE_8 = 0,
    parameter PAGE_9 = 0, PAGE_10 = 0, PAGE_11 = 0, PAGE_12 = 0, PAGE_13 = 0, PAGE_14 = 0, PAGE_15 = 0
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire [CHANNELS*IN_W-1:0] s_axis_tdata,
    input  wire                     s_axis_tvalid,
    output wire                     s_axis_tready,
    output wire [OUTPUTS*SUM_W-1:0] m_axis_tdata,
    output wire                     m_axis_tvalid,
    input  wire                     m_axis_tready
);
  generate
    if (DIGIT_W < 1 || DIGIT_W > IN_W) begin : g_bad_digit_w
      sq_error_DIGIT_W_must_be_1_to_IN_W error ();
    end
  endgenerate

  localparam integer DIGITS = (IN_W + DIGIT_W - 1) / DIGIT_W;
  localparam integer BEAT_W = CHANNELS * DIGIT_W;
  localparam integer INPUTS = KERNEL_ROWS * KERNEL_COLUMNS * CHANNELS;
  localparam integer LONGEST_LOOP = 4096;  // Some tools stop at 5,000 iterations.

  // A pixel as DIGITS beats, lowest digit first. Inverting the sign bit makes a signed code unsigned, by
  // adding a constant that the schedule takes off again.
  function [DIGITS*BEAT_W-1:0] split(input [CHANNELS*IN_W-1:0] pixel);
    integer first, channel, place;
    begin
      split = 0;
      for (first = 0; first < CHANNELS; first = first + LONGEST_LOOP)
        for (channel = first; channel < CHANNELS && channel < first + LONGEST_LOOP; channel = channel + 1)
          for (place = 0; place < IN_W; place = place + 1)
            split[place/DIGIT_W*BEAT_W+channel*DIGIT_W+place%DIGIT_W] =
                pixel[channel*IN_W+place] ^ (IN_SIGNED != 0 && place == IN_W - 1);
    end
  endfunction

  wire [BEAT_W-1:0] beat;
  wire beat_valid, beat_ready;
  sq_gearbox #(
      .IN_W(DIGITS * BEAT_W), .OUT_W(BEAT_W)
  ) splitter (
      .clk(clk), .rst(rst),
      .s_axis_tdata(split(s_axis_tdata)), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .m_axis_tdata(beat), .m_axis_tvalid(beat_valid), .m_axis_tready(beat_ready)
  );

  wire [INPUTS*DIGIT_W-1:0] taps;
  wire taps_valid, taps_ready;
  sq_window #(
      .ROWS(ROWS), .COLUMNS(COLUMNS), .KERNEL_ROWS(KERNEL_ROWS), .KERNEL_COLUMNS(KERNEL_COLUMNS),
      .STRIDE_ROWS(STRIDE_ROWS), .STRIDE_COLUMNS(STRIDE_COLUMNS),
      .DILATION_ROWS(DILATION_ROWS), .DILATION_COLUMNS(DILATION_COLUMNS),
      .PAD_TOP(PAD_TOP), .PAD_LEFT(PAD_LEFT), .PAD_BOTTOM(PAD_BOTTOM), .PAD_RIGHT(PAD_RIGHT),
      .WIDTH(BEAT_W), .BEATS(DIGITS), .PAD_VALUE(split(PAD_VALUE))
  ) window (
      .clk(clk), .rst(rst),
      .s_axis_tdata(beat), .s_axis_tvalid(beat_valid), .s_axis_tready(beat_ready),
      .m_axis_tdata(taps), .m_axis_tvalid(taps_valid), .m_axis_tready(taps_ready)
  );

  sq_dot #(
      .INPUTS(INPUTS), .DIGIT_W(DIGIT_W), .DIGITS(DIGITS), .OUTPUTS(OUTPUTS), .SUM_W(SUM_W),
      .FAMILY(FAMILY), .SCHEDULE(SCHEDULE),
      .PAGES(PAGES), .PAGE_1(PAGE_1), .PAGE_2(PAGE_2), .PAGE_3(PAGE_3), .PAGE_4(PAGE_4), .PAGE_5(PAGE_5),
      .PAGE_6(PAGE_6), .PAGE_7(PAGE_7), .PAGE_8(PAGE_8), .PAGE_9(PAGE_9), .PAGE_10(PAGE_10), .PAGE_11(PAGE_11),
      .PAGE_12(PAGE_12), .PAGE_13(PAGE_13), .PAGE_14(PAGE_14), .PAGE_15(PAGE_15)
  ) dot (
      .clk(clk), .rst(rst),
      .s_axis_tdata(taps), .s_axis_tvalid(taps_valid), .s_axis_tready(taps_ready),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
