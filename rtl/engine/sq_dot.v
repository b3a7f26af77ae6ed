// Dot products of one vector with OUTPUTS constant vectors: the parallel and the serial engine.
//
// The vector's elements are unsigned and arrive in DIGITS beats, lowest digit first; a beat holds one digit of
// every element. DIGITS = 1 is the parallel engine. Each result is exact, in two's complement. Signed elements
// arrive with their sign bits inverted, and the schedule allows for that.
//
// SCHEDULE comes from squash_model.engine and holds the weights as a graph of shared sums. From its lowest bit:
//   nine 32-bit words  INPUTS, DIGIT_W, DIGITS, OUTPUTS, SUM_W, then PHASES below PAGES - 1,
//                      LEVELS below sq_sum_graph's SLOTS - 3, GROUPS, NODES
//   64 bits an output  the value that its accumulator starts from
//   four tables        sq_sum_graph's ROOTS and ADDERS, and sq_popcount_bank's NUMBERS and INVERT
//   32 bits            END_MARK, which a cut or foreign schedule lacks
// No vector may pass a million bits, so a larger graph is dealt out evenly over PAGES pages. GROUPS and NODES
// then count those of one page, and PAGE_1 onwards each have an ADDERS, a NUMBERS, an INVERT and an END_MARK.
//
// A beat takes PHASES clocks. A result is valid LEVELS + 2 clocks after its last beat is taken, or LEVELS + 1
// at one clock a result.
// s_axis_tready depends on registers only.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_dot #(
    parameter integer INPUTS  = 2,           // elements of the vector
    parameter integer DIGIT_W = 2,           // bits of each element in a beat
    parameter integer DIGITS  = 2,           // beats a vector
    parameter integer OUTPUTS = 1,           // dot products
    parameter integer SUM_W   = 7,           // bits a result, at most 64
    parameter [63:0]  FAMILY  = "portable",  // or "xc7", for three-input adders from primitives
    // See above. The default is 3 x[0] - 2 x[1].
    parameter SCHEDULE = {
      288'h5c4ed01e_00030005_08100001_08180002_08000001_14000040_ffffffff_ffffffd3_00000001,
      256'h00000000_00000001_00000001_00000007_00000001_00000002_00000002_00000002
    },
    parameter integer PAGES = 1,  // SCHEDULE, and so many less one of these:
    parameter PAGE_1 = 0, PAGE_2 = 0, PAGE_3 = 0, PAGE_4 = 0, PAGE_5 = 0, PAGE_6 = 0, PAGE_7 = 0, PAGE_8 = 0,
    parameter PAGE_9 = 0, PAGE_10 = 0, PAGE_11 = 0, PAGE_12 = 0, PAGE_13 = 0, PAGE_14 = 0, PAGE_15 = 0
) (
    input  wire                      clk,
    input  wire                      rst,
    input  wire [INPUTS*DIGIT_W-1:0] s_axis_tdata,
    input  wire                      s_axis_tvalid,
    output wire                      s_axis_tready,
    output wire [ OUTPUTS*SUM_W-1:0] m_axis_tdata,
    output wire                      m_axis_tvalid,
    input  wire                      m_axis_tready
);
  localparam [31:0] END_MARK = 32'h5c4ed01e;
  localparam [287:0] HEADER = SCHEDULE[287:0];
  localparam integer PHASES = {16'd0, HEADER[160+:16]}, LATER_PAGES = {16'd0, HEADER[176+:16]};
  localparam integer LEVELS = {16'd0, HEADER[192+:16]}, SLOTS = 3 + {16'd0, HEADER[208+:16]};
  localparam integer GROUPS = HEADER[224+:32], NODES = HEADER[256+:32];
  localparam integer STARTS_AT = 288;
  localparam integer ROOTS_AT = STARTS_AT + 64 * OUTPUTS;
  localparam integer ADDERS_AT = ROOTS_AT + 32 * OUTPUTS;
  localparam integer NUMBERS_AT = ADDERS_AT + 32 * (SLOTS + 1) * NODES;
  localparam integer INVERT_AT = NUMBERS_AT + 96 * 16 * PHASES * GROUPS;
  localparam integer END_AT = INVERT_AT + 96 * PHASES * GROUPS;

  /* verilator lint_off WIDTHEXPAND */  // a cut schedule has no bits to select
  localparam WHOLE = SCHEDULE >> END_AT == END_MARK;
  /* verilator lint_on WIDTHEXPAND */

  genvar p, o;
  generate
    if (HEADER[0+:32] != INPUTS || HEADER[96+:32] != OUTPUTS) begin : g_bad_size
      sq_error_SCHEDULE_is_for_another_number_of_inputs_or_outputs error ();
    end else if (HEADER[32+:32] != DIGIT_W || HEADER[64+:32] != DIGITS) begin : g_bad_digits
      sq_error_SCHEDULE_is_for_another_input_width_or_DIGIT_W error ();
    end else if (HEADER[128+:32] != SUM_W) begin : g_bad_sum_w
      sq_error_SCHEDULE_is_for_another_SUM_W error ();
    end else if (!WHOLE) begin : g_bad_schedule
      sq_error_SCHEDULE_is_cut_short error ();
    end else if (LATER_PAGES + 1 != PAGES) begin : g_bad_pages
      sq_error_SCHEDULE_is_for_another_number_of_PAGES error ();
    end else if (FAMILY != "portable" && FAMILY != "xc7") begin : g_bad_family
      sq_error_FAMILY_must_be_portable_or_xc7 error ();
    end else begin : g_engine
      wire [LEVELS:0] enable;
      wire [1:0] phase;
      wire restart, shift, ending, done;
      wire advance;  // It reaches every register of the engine, so it is one itself.
      sq_dot_control #(
          .DIGITS(DIGITS), .PHASES(PHASES), .LEVELS(LEVELS)
      ) control (
          .clk(clk), .rst(rst), .advance(advance), .s_valid(s_axis_tvalid), .s_ready(s_axis_tready),
          .enable(enable), .phase(phase), .restart(restart), .shift(shift), .ending(ending), .m_valid(done)
      );

      // The adders start from counts of the digits' bits, if the schedule has any, or else from the digits.
      localparam integer WORDS = GROUPS > 0 ? 8 * GROUPS * PAGES : INPUTS, WORD_W = GROUPS > 0 ? 4 : DIGIT_W;
      wire [WORDS*WORD_W-1:0] words;
      for (p = 0; p < PAGES; p = p + 1) begin : g_page
        /* verilator lint_off WIDTH */  // the pages that are not in use are short
        localparam LATER =
            p == 1 ? PAGE_1 : p == 2 ? PAGE_2 : p == 3 ? PAGE_3 : p == 4 ? PAGE_4 : p == 5 ? PAGE_5 :
            p == 6 ? PAGE_6 : p == 7 ? PAGE_7 : p == 8 ? PAGE_8 : p == 9 ? PAGE_9 : p == 10 ? PAGE_10 :
            p == 11 ? PAGE_11 : p == 12 ? PAGE_12 : p == 13 ? PAGE_13 : p == 14 ? PAGE_14 : PAGE_15;
        localparam [END_AT+31:ADDERS_AT] PAGE = p == 0 ? SCHEDULE[END_AT+31:ADDERS_AT] : LATER;
        /* verilator lint_on WIDTH */
        if (PAGE[END_AT+:32] != END_MARK) begin : g_bad_page
          sq_error_a_PAGE_of_the_SCHEDULE_is_missing_or_cut_short error ();
        end else if (GROUPS > 0) begin : g_counted
          sq_popcount_bank #(
              .INPUT_W(INPUTS * DIGIT_W), .GROUPS(GROUPS), .PHASES(PHASES),
              .NUMBERS(PAGE[INVERT_AT-1:NUMBERS_AT]), .INVERT(PAGE[END_AT-1:INVERT_AT])
          ) counters (
              .clk(clk), .enable(enable[1:0]), .phase(phase), .x(s_axis_tdata), .y(words[p*GROUPS*32+:GROUPS*32])
          );
        end
      end
      if (GROUPS == 0) begin : g_direct
        wire unused = &phase;
        assign words = s_axis_tdata;
      end

      wire [OUTPUTS*SUM_W-1:0] parts;
      sq_sum_graph #(
          .INPUTS(WORDS), .WORD_W(WORD_W), .OUTPUTS(OUTPUTS), .SUM_W(SUM_W), .LEVELS(LEVELS), .NODES(NODES),
          .SLOTS(SLOTS), .FAMILY(FAMILY), .ROOTS(SCHEDULE[ADDERS_AT-1:ROOTS_AT]),
          .ADDERS(SCHEDULE[NUMBERS_AT:ADDERS_AT]),  // with a spare bit, since there may be no adders
          .PAGES(PAGES), .PAGE_1(PAGE_1), .PAGE_2(PAGE_2), .PAGE_3(PAGE_3), .PAGE_4(PAGE_4), .PAGE_5(PAGE_5),
          .PAGE_6(PAGE_6), .PAGE_7(PAGE_7), .PAGE_8(PAGE_8), .PAGE_9(PAGE_9), .PAGE_10(PAGE_10), .PAGE_11(PAGE_11),
          .PAGE_12(PAGE_12), .PAGE_13(PAGE_13), .PAGE_14(PAGE_14), .PAGE_15(PAGE_15)
      ) graph (
          .clk(clk), .enable(enable[LEVELS-1:0]), .x(words), .y(parts)
      );

      // The start values cancel the constants that the graph adds. Each addition here is p + q + 1, as a
      // subtraction, so that the choice of q fits in the carry chain's own LUTs.
      localparam [64*OUTPUTS-1:0] STARTS = SCHEDULE[ROOTS_AT-1:STARTS_AT];
      if (DIGITS * PHASES == 1) begin : g_every_clock
        // A register slice, with each start value added between its multiplexer and its output.
        wire unused_bits;
        wire unused = &{restart, shift, ending, done};
        sq_register_slice #(
            .WIDTH(1)
        ) handshake (
            .clk(clk), .rst(rst),
            .s_axis_tdata(1'b0), .s_axis_tvalid(enable[LEVELS]), .s_axis_tready(advance),
            .m_axis_tdata(unused_bits), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
        );
        for (o = 0; o < OUTPUTS; o = o + 1) begin : g_result
          wire [SUM_W-1:0] part = parts[o*SUM_W+:SUM_W];
          reg [SUM_W-1:0] spare, result;
          /* verilator lint_off UNUSEDSIGNAL */  // a dummy low bit, without which the lowest needs a second LUT
          wire [SUM_W:0] sum = {STARTS[o*64+:SUM_W] + 1'b1, 1'b0} - ~{advance ? part : spare, 1'b0};
          /* verilator lint_on UNUSEDSIGNAL */
          always @(posedge clk) begin
            if (enable[LEVELS]) spare <= part;
            if (m_axis_tready || !m_axis_tvalid) result <= sum[SUM_W:1];
          end
          assign m_axis_tdata[o*SUM_W+:SUM_W] = result;
        end
      end else begin : g_spaced
        // Each accumulator moves right by a digit before the next digit's part is added, and the finished low
        // bits gather below it.
        localparam integer LOW_W = (DIGITS - 1) * DIGIT_W;
        wire [OUTPUTS*SUM_W-1:0] sums;
        for (o = 0; o < OUTPUTS; o = o + 1) begin : g_accumulator
          reg  [SUM_W+LOW_W-1:0] total;
          wire [SUM_W+LOW_W-1:0] moved = shift ? total >> DIGIT_W : total;
          wire [      SUM_W-1:0] base = restart ? STARTS[o*64+:SUM_W] : moved[LOW_W+:SUM_W];
          always @(posedge clk)
            if (enable[LEVELS]) begin
              total <= moved;
              total[LOW_W+:SUM_W] <= parts[o*SUM_W+:SUM_W] - ~base;
            end
          assign sums[o*SUM_W+:SUM_W] = total[SUM_W-1:0];
        end

        // Results are at least two clocks apart, so a register that refills only when empty keeps up.
        reg [OUTPUTS*SUM_W-1:0] result;
        reg full, moving;
        always @(posedge clk) begin
          if (done && !full) result <= sums;
          full <= full ? !m_axis_tready : done;
          moving <= !full || m_axis_tready || (moving && !ending);
          if (rst) {full, moving} <= 2'b01;
        end
        assign advance = moving;
        assign m_axis_tdata = result;
        assign m_axis_tvalid = full;
      end
    end
  endgenerate
endmodule

`default_nettype wire
