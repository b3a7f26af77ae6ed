// floor(sum * 2^EXTRA_BITS / cells + 1/2), exactly, by multiplying with a reciprocal. Codes are unsigned.
//
// A beat is {cells, sums}. Each sum has IN_W + clog2(CELLS) bits. Latency four clocks; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_mean #(
    parameter integer LANES      = 2,  // sums a beat
    parameter integer IN_W       = 8,  // bits of each code that was summed
    parameter integer CELLS      = 9,  // the most codes in a sum
    parameter integer VARYING    = 1,  // 0: every sum has CELLS codes
    parameter integer EXTRA_BITS = 0,  // fraction bits gained
    parameter integer USE_DSP    = 1   // see sq_multiply
) (
    input  wire                                                    clk,
    input  wire                                                    rst,
    input  wire [$clog2(CELLS+1)+LANES*(IN_W+$clog2(CELLS))-1:0] s_axis_tdata,
    input  wire                                                    s_axis_tvalid,
    output wire                                                    s_axis_tready,
    output wire [                     LANES*(IN_W+EXTRA_BITS)-1:0] m_axis_tdata,
    output wire                                                    m_axis_tvalid,
    input  wire                                                    m_axis_tready
);
  localparam integer SUM_W = IN_W + $clog2(CELLS), CELL_W = $clog2(CELLS + 1), OUT_W = IN_W + EXTRA_BITS;
  // The mean is (sum * 2^EXTRA_BITS + cells / 2) / cells, floored. That numerator has TOP_W bits, so a
  // reciprocal rounded up at SHIFT bits is off by less than 1 / cells in the quotient.
  localparam integer TOP_W = SUM_W + EXTRA_BITS, SHIFT = TOP_W + $clog2(CELLS);
  localparam integer FACTOR_W = VARYING != 0 ? SHIFT + 2 : TOP_W + 2;
  // Factors in a table. A large window has several, to stay within the tools' limits on vectors and loops.
  localparam integer TABLE_W = CELL_W < 8 ? CELL_W : 8;
  localparam integer FACTORS = VARYING == 0 ? 1 : CELLS < 1 << TABLE_W ? CELLS + 1 : 1 << TABLE_W;

  function [FACTORS*FACTOR_W-1:0] reciprocals(input integer fewest);
    reg [SHIFT+33:0] count, quotient;
    integer i;
    begin
      reciprocals = 0;
      for (i = fewest > 0 ? fewest : 1; i <= CELLS && i < fewest + FACTORS; i = i + 1) begin
        count = {{(SHIFT + 2) {1'b0}}, i};
        quotient = ({34'd1, {SHIFT{1'b0}}} + count - 1'b1) / count;
        quotient = quotient & ~({(SHIFT + 34) {1'b1}} << FACTOR_W);
        reciprocals[(i%FACTORS)*FACTOR_W+:FACTOR_W] = quotient[FACTOR_W-1:0];
      end
    end
  endfunction

  wire ce;
  wire [CELL_W-1:0] cells = s_axis_tdata[LANES*SUM_W+:CELL_W];
  wire [FACTOR_W-1:0] factor;

  assign s_axis_tready = ce;
  sq_pipeline #(.STAGES(4)) pipeline (
      .clk(clk), .rst(rst), .s_axis_tvalid(s_axis_tvalid), .ce(ce),
      .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );

  genvar n;
  generate
    if (VARYING != 0) begin : g_varying
      wire [FACTOR_W-1:0] factors[0:CELLS>>TABLE_W];
      for (n = 0; n <= CELLS >> TABLE_W; n = n + 1) begin : g_table
        sq_rom #(.WIDTH(FACTOR_W), .DEPTH(FACTORS), .CONTENTS(reciprocals(n << TABLE_W))) rom (
            .clk(clk), .ce(ce), .address(cells[TABLE_W-1:0]), .word(factors[n])
        );
      end
      if (CELL_W == TABLE_W) begin : g_one
        assign factor = factors[0];
      end else begin : g_several
        reg [CELL_W-TABLE_W-1:0] which;
        always @(posedge clk) if (ce) which <= cells[CELL_W-1:TABLE_W];
        assign factor = factors[which];
      end
    end else begin : g_fixed
      localparam [FACTOR_W-1:0] FACTOR = reciprocals(CELLS);
      assign factor = FACTOR;
    end

    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      wire [TOP_W:0] scaled = {1'b0, s_axis_tdata[n*SUM_W+:SUM_W], {EXTRA_BITS{1'b0}}};
      reg [TOP_W:0] numerator;
      wire [TOP_W+FACTOR_W:0] product;
      wire unused = &product;
      always @(posedge clk) if (ce) numerator <= scaled + {{(TOP_W + 1 - CELL_W) {1'b0}}, cells >> 1};

      sq_multiply #(.A_W(TOP_W + 1), .B_W(FACTOR_W), .USE_DSP(USE_DSP)) multiply (
          .clk(clk), .ce(ce), .a(numerator), .b(factor), .product(product)
      );
      assign m_axis_tdata[n*OUT_W+:OUT_W] = product[SHIFT+:OUT_W];
    end
  endgenerate
endmodule

`default_nettype wire
