// The control of sq_dot: follows each clock's work down the pipeline and tells the accumulators what to do.
//
// A beat is offered to the pipeline for PHASES clocks and taken on the last. DIGITS beats make one result, and
// m_valid rises LEVELS + 1 clocks after the last is taken. A level loads only when work reaches it. The whole
// pipeline halts while `advance` is low, and a result is taken on a clock when it is high.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_dot_control #(
    parameter integer DIGITS = 2,  // beats a result
    parameter integer PHASES = 2,  // clocks a beat, 1 to 4
    parameter integer LEVELS = 2   // levels of registers before the accumulators
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            advance,
    input  wire            s_valid,
    output wire            s_ready,
    output wire [LEVELS:0] enable,   // level n loads; level LEVELS is the accumulators
    output wire [     1:0] phase,    // of the beat at the input
    output wire            restart,  // the accumulators' next part is a result's first
    output wire            shift,    // the accumulators' next part is a digit's first
    output wire            ending,   // m_valid rises on this clock
    output reg             m_valid
);
  generate
    if (DIGITS < 1 || LEVELS < 1) begin : g_bad_size
      sq_error_DIGITS_and_LEVELS_must_be_at_least_1 error ();
    end
    if (PHASES < 1 || PHASES > 4) begin : g_bad_phases
      sq_error_PHASES_must_be_1_to_4 error ();
    end
  endgenerate

  localparam integer PHASE_W = PHASES > 2 ? 2 : 1;

  reg [LEVELS-1:0] busy;
  wire beat_ends, digit_ends, last_digit;
  wire [PHASE_W-1:0] input_phase;

  assign s_ready = advance && beat_ends;
  assign enable  = {busy, s_valid} & {LEVELS + 1{advance}};
  assign ending  = enable[LEVELS] && digit_ends && last_digit;
  assign phase   = {PHASES > 2 && input_phase[PHASE_W-1], input_phase[0]};

  /* verilator lint_off PINCONNECTEMPTY */
  sq_counter #(.COUNT(PHASES)) phases_in (
      .clk(clk), .rst(rst), .ce(enable[0]), .value(input_phase), .last(beat_ends)
  );
  sq_counter #(.COUNT(PHASES)) phases_out (
      .clk(clk), .rst(rst), .ce(enable[LEVELS]), .value(), .last(digit_ends)
  );
  sq_counter #(.COUNT(DIGITS)) digits_out (
      .clk(clk), .rst(rst), .ce(enable[LEVELS] && digit_ends), .value(), .last(last_digit)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  // Constants where they can be, so that the accumulators lose the choices that they never make.
  reg digit_ended, result_ended;
  assign shift   = PHASES == 1 || digit_ended;
  assign restart = PHASES * DIGITS == 1 || result_ended;

  always @(posedge clk) begin
    if (advance) {m_valid, busy} <= {ending, enable[LEVELS-1:0]};
    if (enable[LEVELS]) {digit_ended, result_ended} <= {digit_ends, digit_ends && last_digit};
    if (rst) {m_valid, busy, digit_ended, result_ended} <= {{LEVELS + 1{1'b0}}, 2'b11};
  end
endmodule

`default_nettype wire
