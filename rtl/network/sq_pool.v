// Max or average pooling of any window, stride and padding. Cells outside the map do not count.
//
// A mean is floor(sum * 2^EXTRA_BITS / cells + 1/2), and is EXTRA_BITS wider than the input. A total is the
// sum of each code less the least code, and is unsigned.
// Latency two clocks for a maximum and six for a mean; one beat a clock. A window that is the whole map takes one
// accumulator a channel, and a clock less.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pool #(
    parameter integer ROWS           = 6,  // of the input
    parameter integer COLUMNS        = 6,  // of the input
    parameter integer CHANNELS       = 4,
    parameter integer LANES          = 2,  // channels a beat; divides CHANNELS
    parameter integer KERNEL_ROWS    = 2,
    parameter integer KERNEL_COLUMNS = 2,
    parameter integer STRIDE_ROWS    = 2,
    parameter integer STRIDE_COLUMNS = 2,
    parameter integer PAD_TOP        = 0,  // each pad is smaller than the kernel
    parameter integer PAD_LEFT       = 0,
    parameter integer PAD_BOTTOM     = 0,
    parameter integer PAD_RIGHT      = 0,
    parameter integer IN_W           = 8,  // bits a code
    parameter integer IN_SIGNED      = 1,  // 1: two's complement
    parameter integer AVERAGE        = 0,  // 0: maximum; 1: mean; 2: total, with no padding
    parameter integer EXTRA_BITS     = 0,  // fraction bits that a mean gains; clog2(cells) for a total
    parameter integer USE_DSP        = 1,  // how a mean multiplies: see sq_multiply
    parameter integer OUT_LANES      = LANES,  // channels a beat out; a mean with no padding may divide fewer at once
    parameter integer SLIDE_DOWN     = 0,  // 1 where many windows overlap down the columns: see sq_pool_1d
    parameter integer SLIDE_ACROSS   = 0,  // likewise along the rows
    parameter integer COMPLEMENTS    = 0   // 1: a maximum keeps complements between its two axes, which suits iCE40
) (
    input  wire                                   clk,
    input  wire                                   rst,
    input  wire [                 LANES*IN_W-1:0] s_axis_tdata,
    input  wire                                   s_axis_tvalid,
    output wire                                   s_axis_tready,
    output wire [OUT_LANES*(IN_W+EXTRA_BITS)-1:0] m_axis_tdata,
    output wire                                   m_axis_tvalid,
    input  wire                                   m_axis_tready
);
  localparam integer OUT_ROWS = (PAD_TOP + ROWS + PAD_BOTTOM - KERNEL_ROWS) / STRIDE_ROWS + 1;
  localparam integer OUT_COLUMNS = (PAD_LEFT + COLUMNS + PAD_RIGHT - KERNEL_COLUMNS) / STRIDE_COLUMNS + 1;
  localparam integer OUT_W = IN_W + EXTRA_BITS;
  localparam integer CELLS = KERNEL_ROWS * KERNEL_COLUMNS;
  localparam integer WIDTH = AVERAGE != 0 ? IN_W + $clog2(CELLS) : IN_W;
  localparam PADDED = PAD_TOP + PAD_LEFT + PAD_BOTTOM + PAD_RIGHT > 0;
  // The whole map is pooled as one long row.
  localparam WHOLE = !PADDED && KERNEL_ROWS == ROWS && KERNEL_COLUMNS == COLUMNS;
  localparam INVERTS = COMPLEMENTS != 0 && AVERAGE == 0 && !WHOLE && SLIDE_ACROSS == 0;  // see sq_pool_1d
  // Where padding makes the number of cells vary, a lane of ones is summed beside the codes.
  localparam integer COUNTED = AVERAGE != 0 && PADDED ? 1 : 0;
  localparam integer BITS = (LANES + COUNTED) * WIDTH;
  // Flipping the sign bit makes signed codes unsigned and keeps their order.
  localparam [IN_W-1:0] IN_FLIP = IN_SIGNED != 0 ? ~({IN_W{1'b1}} >> 1) : 0;
  localparam [OUT_W-1:0] OUT_FLIP = IN_SIGNED != 0 && AVERAGE != 2 ? ~({OUT_W{1'b1}} >> 1) : 0;

  reg [BITS-1:0] codes;
  wire [BITS-1:0] across, pooled;
  wire [OUT_LANES*OUT_W-1:0] result;
  wire across_valid, across_ready, pooled_valid, pooled_ready;
  integer n;

  always @* begin
    codes = 0;
    codes[BITS-WIDTH] = 1'b1;
    for (n = 0; n < LANES; n = n + 1) codes[n*WIDTH+:IN_W] = s_axis_tdata[n*IN_W+:IN_W] ^ IN_FLIP;
  end
  assign m_axis_tdata = result ^ {OUT_LANES{OUT_FLIP}};

  sq_pool_1d #(
      .SIZE(WHOLE ? CELLS : COLUMNS), .INNER(CHANNELS / LANES), .KERNEL(WHOLE ? CELLS : KERNEL_COLUMNS),
      .STRIDE(STRIDE_COLUMNS), .PAD(PAD_LEFT), .POSITIONS(OUT_COLUMNS), .LANES(LANES + COUNTED), .WIDTH(WIDTH),
      .SUM(AVERAGE), .SLIDING(SLIDE_ACROSS), .INVERTED(INVERTS ? 1 : 0)
  ) along_rows (
      .clk(clk), .rst(rst),
      .s_axis_tdata(codes), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
      .m_axis_tdata(across), .m_axis_tvalid(across_valid), .m_axis_tready(across_ready)
  );
  generate
    if (WHOLE) begin : g_whole
      assign {pooled, pooled_valid, across_ready} = {across, across_valid, pooled_ready};
    end else begin : g_rows
      sq_pool_1d #(
          .SIZE(ROWS), .INNER(OUT_COLUMNS * CHANNELS / LANES), .KERNEL(KERNEL_ROWS), .STRIDE(STRIDE_ROWS),
          .PAD(PAD_TOP), .POSITIONS(OUT_ROWS), .LANES(LANES + COUNTED), .WIDTH(WIDTH), .SUM(AVERAGE),
          .SLIDING(SLIDE_DOWN), .INVERTED(INVERTS ? 2 : 0)
      ) down_columns (
          .clk(clk), .rst(rst),
          .s_axis_tdata(across), .s_axis_tvalid(across_valid), .s_axis_tready(across_ready),
          .m_axis_tdata(pooled), .m_axis_tvalid(pooled_valid), .m_axis_tready(pooled_ready)
      );
    end

    if (LANES < 1 || CHANNELS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_CHANNELS error ();
    end else if (PAD_TOP >= KERNEL_ROWS || PAD_BOTTOM >= KERNEL_ROWS ||
                 PAD_LEFT >= KERNEL_COLUMNS || PAD_RIGHT >= KERNEL_COLUMNS) begin : g_bad_pad
      sq_error_PAD_must_be_from_0_to_KERNEL_minus_1 error ();
    end else if (PAD_TOP + ROWS + PAD_BOTTOM < KERNEL_ROWS || PAD_LEFT + COLUMNS + PAD_RIGHT < KERNEL_COLUMNS)
    begin : g_bad_size
      sq_error_ROWS_and_COLUMNS_must_hold_the_KERNEL error ();
    end else if (AVERAGE == 0 && EXTRA_BITS != 0) begin : g_bad_extra
      sq_error_EXTRA_BITS_must_be_0_for_a_maximum error ();
    end else if (OUT_LANES != LANES && (AVERAGE != 1 || PADDED)) begin : g_bad_out_lanes
      sq_error_OUT_LANES_must_be_LANES_but_for_a_mean_with_no_padding error ();
    end else if (AVERAGE == 2 && (PADDED || OUT_W != WIDTH)) begin : g_bad_total
      sq_error_a_total_needs_no_padding_and_EXTRA_BITS_for_its_cells error ();
    end else if (AVERAGE != 1) begin : g_undivided
      assign {result, m_axis_tvalid, pooled_ready} = {pooled, pooled_valid, m_axis_tready};
    end else begin : g_mean
      localparam integer CELL_W = $clog2(CELLS + 1);
      wire [CELL_W-1:0] cells = COUNTED != 0 ? pooled[BITS-WIDTH+:CELL_W] : CELLS[CELL_W-1:0];
      wire unused = &pooled[BITS-1-:WIDTH];
      wire [OUT_LANES*WIDTH-1:0] sums;
      wire sums_valid, sums_ready;

      sq_gearbox #(.IN_W(LANES * WIDTH), .OUT_W(OUT_LANES * WIDTH)) splitter (
          .clk(clk), .rst(rst),
          .s_axis_tdata(pooled[LANES*WIDTH-1:0]), .s_axis_tvalid(pooled_valid), .s_axis_tready(pooled_ready),
          .m_axis_tdata(sums), .m_axis_tvalid(sums_valid), .m_axis_tready(sums_ready)
      );
      sq_mean #(
          .LANES(OUT_LANES), .IN_W(IN_W), .CELLS(CELLS), .VARYING(COUNTED), .EXTRA_BITS(EXTRA_BITS),
          .USE_DSP(USE_DSP)
      ) mean (
          .clk(clk), .rst(rst),
          .s_axis_tdata({cells, sums}), .s_axis_tvalid(sums_valid), .s_axis_tready(sums_ready),
          .m_axis_tdata(result), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
      );
    end
  endgenerate
endmodule

`default_nettype wire
