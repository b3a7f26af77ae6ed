// The softmax of each vector in a stream, at most one output step from the true value at any length.
//
// A vector ends at tlast, or after LENGTH values. It waits once for its greatest value, which is taken from
// each so that no exponential exceeds 1, and once for the sum of the exponentials, by which each is divided.
//
// In: two's complement, IN_FRAC fraction bits. Out: unsigned, OUT_FRAC bits, all of them fraction; 1 saturates.
// Latency: twice the vector's length, and 19 to 42 clocks. Rate: one value a clock, in vectors of one length.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_softmax #(
    parameter integer IN_W     = 16,  // input bits, 2 to 64
    parameter integer IN_FRAC  = 12,  // input fraction bits, 0 to 64
    parameter integer OUT_FRAC = 12,  // output bits, 1 to 16
    parameter integer LENGTH   = 10   // values in the longest vector, 2 to 65536
) (
    input  wire                clk,
    input  wire                rst,
    input  wire [    IN_W-1:0] s_axis_tdata,
    input  wire                s_axis_tvalid,
    output wire                s_axis_tready,
    input  wire                s_axis_tlast,
    output wire [OUT_FRAC-1:0] m_axis_tdata,
    output wire                m_axis_tvalid,
    input  wire                m_axis_tready,
    output wire                m_axis_tlast
);

  `include "sq_shipped.vh"

  localparam COUNT_W = $clog2(LENGTH);
  localparam KEPT = OUT_FRAC + 3;  // fraction bits of both numbers in the division
  localparam FRAC = KEPT + COUNT_W;  // and in the sum, so that LENGTH roundings stay small
  localparam EXP_CLOCKS = 7 + sq_shipped_clocks(4000 + OUT_FRAC);
  localparam DIVIDE_CLOCKS = OUT_FRAC + 2;

  sq_unit_check #(.IN_W(IN_W), .IN_FRAC(IN_FRAC), .OUT_FRAC(OUT_FRAC), .PRECISE(1)) check ();

  generate
    if (LENGTH < 2 || LENGTH > 65536) begin : g_bad_length
      sq_error_LENGTH_must_be_2_to_65536 error ();
    end
  endgenerate

  wire [COUNT_W-1:0] unused_count;
  wire room, full_length;
  wire taken = s_axis_tvalid && s_axis_tready;

  assign s_axis_tready = room && !rst;

  sq_counter #(.COUNT(LENGTH)) values (
      .clk(clk), .rst(rst || taken && s_axis_tlast), .ce(taken), .value(unused_count), .last(full_length)
  );

  // With the sign inverted, the values compare as unsigned numbers.
  wire [IN_W-1:0] x, greatest;
  wire x_valid, x_last, exp_ce;

  sq_reduce #(
      .SUM    (0),
      .WIDTH  (IN_W),
      .TOTAL_W(IN_W),
      .LENGTH (LENGTH)
  ) maximum (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tdata ({!s_axis_tdata[IN_W-1], s_axis_tdata[IN_W-2:0]}),
      .s_axis_tvalid(s_axis_tvalid),
      .s_axis_tready(room),
      .s_axis_tlast (s_axis_tlast || full_length),
      .m_axis_tdata ({greatest, x}),
      .m_axis_tvalid(x_valid),
      .m_axis_tready(exp_ce),
      .m_axis_tlast (x_last)
  );

  wire [IN_W-1:0] distance;
  wire [FRAC:0] exponential;
  wire exp_valid, exp_ready, exp_last;

  sq_delay #(.WIDTH(IN_W), .CLOCKS(1)) subtract (.clk(clk), .ce(exp_ce), .d(greatest - x), .q(distance));

  sq_softmax_exp #(
      .IN_W    (IN_W),
      .IN_FRAC (IN_FRAC),
      .ACCURACY(OUT_FRAC),
      .OUT_FRAC(FRAC)
  ) exp (.clk(clk), .ce(exp_ce), .x(distance), .y(exponential));

  sq_delay #(.WIDTH(1), .CLOCKS(EXP_CLOCKS)) exp_end (.clk(clk), .ce(exp_ce), .d(x_last), .q(exp_last));

  sq_pipeline #(.STAGES(EXP_CLOCKS)) exp_handshake (
      .clk(clk), .rst(rst), .s_axis_tvalid(x_valid), .ce(exp_ce), .m_axis_tvalid(exp_valid), .m_axis_tready(exp_ready)
  );

  wire [KEPT:0] part;
  wire [KEPT+COUNT_W:0] sum;
  wire part_valid, part_last, divide_ce;

  sq_reduce #(
      .SUM    (1),
      .WIDTH  (FRAC + 1),
      .TOTAL_W(FRAC + 1 + COUNT_W),
      .DROP   (COUNT_W),
      .LENGTH (LENGTH)
  ) summation (
      .clk          (clk),
      .rst          (rst),
      .s_axis_tdata (exponential),
      .s_axis_tvalid(exp_valid),
      .s_axis_tready(exp_ready),
      .s_axis_tlast (exp_last),
      .m_axis_tdata ({sum, part}),
      .m_axis_tvalid(part_valid),
      .m_axis_tready(divide_ce),
      .m_axis_tlast (part_last)
  );

  sq_fraction #(
      .WIDTH(KEPT + COUNT_W + 1),
      .FRAC (OUT_FRAC)
  ) divide (.clk(clk), .ce(divide_ce), .part({{COUNT_W{1'b0}}, part}), .whole(sum), .fraction(m_axis_tdata));

  sq_delay #(.WIDTH(1), .CLOCKS(DIVIDE_CLOCKS)) divide_end (.clk(clk), .ce(divide_ce), .d(part_last), .q(m_axis_tlast));

  sq_pipeline #(.STAGES(DIVIDE_CLOCKS)) divide_handshake (
      .clk(clk), .rst(rst), .s_axis_tvalid(part_valid), .ce(divide_ce), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );

endmodule

`default_nettype wire
