// A sigmoid neuron that learns on chip by the delta rule:
//
//   s = bias + sum of w[i] x[i];   y = sigmoid(s);   w[i] += 2^-RATE_SHIFT (target - y) sigmoid'(s) x[i]
//
// Every packet starts with a beat {target, command in two bits}. Values sit in the low bits of their beats.
//
//   command   then in                        out
//   0 INFER   INPUTS inputs                  y
//   1 LEARN   INPUTS inputs                  y, from before the update
//   2 LOAD    INPUTS weights and the bias    nothing
//   3 READ    nothing                        INPUTS weights and the bias
//
// Inputs and weights are two's complement. y and the target are unsigned, with OUT_FRAC fraction bits,
// and the target may be 1. Updates are rounded to nearest and saturate. Weights start at 0, and rst keeps
// them. m_axis_tlast ends each answer.
// Latency: SETTLE_CLOCKS + 3 clocks from the last input to y.
// Rate: one input a clock; LEARN then takes as long again for the update.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_neuron #(
    parameter integer    INPUTS      = 16,         // 1 to 16383
    parameter integer    IN_W        = 8,          // bits of an input, 2 to 16 and at most WEIGHT_W
    parameter integer    IN_FRAC     = 7,          // its fraction bits, below IN_W
    parameter integer    WEIGHT_W    = 24,         // bits of a weight and of a beat, OUT_FRAC + 3 to 32
    parameter integer    WEIGHT_FRAC = 18,         // its fraction bits, at most WEIGHT_W - 2
    parameter integer    OUT_FRAC    = 12,         // fraction bits of y and of its derivative, 3 to 16
    parameter integer    RATE_SHIFT  = 3,          // the learning rate is 2^-RATE_SHIFT; 0 to 16
    parameter [8*12-1:0] UNITS       = "precise",  // "precise" or "cri"
    parameter integer    Q           = 4,          // the CRI units' level
    parameter integer    USE_DSP     = 0           // 1 lets tools put the multiplier in DSP blocks
) (
    input  wire                clk,
    input  wire                rst,
    input  wire [WEIGHT_W-1:0] s_axis_tdata,
    input  wire                s_axis_tvalid,
    output wire                s_axis_tready,
    output wire [WEIGHT_W-1:0] m_axis_tdata,
    output wire                m_axis_tvalid,
    input  wire                m_axis_tready,
    output wire                m_axis_tlast
);

  `include "sq_activation.vh"

  generate
    if (INPUTS < 1 || INPUTS > 16383) begin : g_bad_inputs
      sq_error_INPUTS_must_be_1_to_16383 error ();
    end
    if (IN_W < 2 || IN_W > 16 || IN_W > WEIGHT_W) begin : g_bad_in_w
      sq_error_IN_W_must_be_2_to_16_and_at_most_WEIGHT_W error ();
    end
    if (IN_FRAC < 0 || IN_FRAC >= IN_W) begin : g_bad_in_frac
      sq_error_IN_FRAC_must_be_0_to_IN_W_minus_1 error ();
    end
    if (WEIGHT_W < OUT_FRAC + 3 || WEIGHT_W > 32) begin : g_bad_weight_w
      sq_error_WEIGHT_W_must_be_OUT_FRAC_plus_3_to_32 error ();
    end
    if (WEIGHT_FRAC < 0 || WEIGHT_FRAC > WEIGHT_W - 2) begin : g_bad_weight_frac
      sq_error_WEIGHT_FRAC_must_be_0_to_WEIGHT_W_minus_2 error ();
    end
    if (OUT_FRAC < 3 || OUT_FRAC > 16) begin : g_bad_out_frac
      sq_error_OUT_FRAC_must_be_3_to_16 error ();
    end
    if (RATE_SHIFT < 0 || RATE_SHIFT > 16) begin : g_bad_rate_shift
      sq_error_RATE_SHIFT_must_be_0_to_16 error ();
    end
    if (UNITS != "precise" && UNITS != "cri") begin : g_bad_units
      sq_error_UNITS_must_be_precise_or_cri error ();
    end
  endgenerate

  localparam [8*24-1:0] SIGMOID = UNITS == "cri" ? "cri_sigmoid" : "sigmoid";
  localparam [8*24-1:0] DERIVATIVE = UNITS == "cri" ? "cri_derivative" : "sigmoid_derivative";

  localparam INDEX_W = $clog2(INPUTS + 1);
  localparam X_W = IN_W + 1;  // holds the bias's input, which is 1
  localparam FACTOR_W = X_W > OUT_FRAC ? X_W : OUT_FRAC;  // holds an input or the derivative
  localparam PRODUCT_W = WEIGHT_W + FACTOR_W;
  localparam SUM_W = WEIGHT_W + IN_W + INDEX_W, SUM_FRAC = WEIGHT_FRAC + IN_FRAC;
  localparam Y_CLOCKS = sq_activation_latency(SIGMOID, SUM_W, SUM_FRAC, OUT_FRAC, Q, 1);
  localparam SLOPE_CLOCKS = sq_activation_latency(DERIVATIVE, SUM_W, SUM_FRAC, OUT_FRAC, Q, 1);
  localparam MULTIPLY = 3;  // sq_multiply's clocks
  // From the last read of a weight: the multiplier and the sum, the units, the error and the multiplier.
  localparam [31:0] SETTLE_CLOCKS = 2 * (MULTIPLY + 1) + (Y_CLOCKS > SLOPE_CLOCKS ? Y_CLOCKS : SLOPE_CLOCKS);
  localparam [31:0] BIAS = INPUTS;

  localparam [1:0] LEARN = 2'd1, LOAD = 2'd2, READ = 2'd3;
  localparam [2:0] IDLE = 3'd0, SUMMING = 3'd1, SETTLING = 3'd2, ANSWERING = 3'd3;
  localparam [2:0] UPDATING = 3'd4, LOADING = 3'd5, FETCHING = 3'd6, SHOWING = 3'd7;

  // ---- Control. `index` walks the weights once in each state that uses them.

  reg [2:0] state;
  reg [INDEX_W-1:0] index;
  reg [4:0] timer;
  reg [MULTIPLY:0] summing, updating;  // which weights on their way through the multiplier are for what
  reg learning;
  reg [OUT_FRAC:0] target;

  wire [1:0] command = s_axis_tdata[1:0];
  wire at_bias = index == BIAS[INDEX_W-1:0];
  wire taken = s_axis_tvalid && s_axis_tready;
  wire sum_step = state == SUMMING && (s_axis_tvalid || at_bias);
  wire load_step = state == LOADING && taken;
  wire step = sum_step || load_step || state == UPDATING || (state == SHOWING && m_axis_tready);
  wire done = step && at_bias;
  wire wants_value = state == LOADING || (state == SUMMING && !at_bias);

  assign s_axis_tready = !rst && (wants_value || (state == IDLE && updating == 0));
  assign m_axis_tvalid = state == ANSWERING || state == SHOWING;
  assign m_axis_tlast  = state == ANSWERING || at_bias;

  always @(posedge clk) begin
    case (state)
      IDLE: if (taken) state <= command == LOAD ? LOADING : command == READ ? FETCHING : SUMMING;
      SUMMING: if (done) state <= SETTLING;
      SETTLING: if (timer == SETTLE_CLOCKS[4:0]) state <= ANSWERING;
      ANSWERING: if (m_axis_tready) state <= learning ? UPDATING : IDLE;
      FETCHING: state <= SHOWING;
      SHOWING: if (step) state <= done ? IDLE : FETCHING;
      default: if (done) state <= IDLE;
    endcase
    if (step) index <= at_bias ? 0 : index + 1'b1;
    if (state == IDLE) {target, learning} <= {s_axis_tdata[2+:OUT_FRAC+1], command == LEARN};
    timer <= state == SETTLING ? timer + 5'd1 : 5'd0;
    summing <= {summing[MULTIPLY-1:0], sum_step};
    updating <= {updating[MULTIPLY-1:0], state == UPDATING};
    if (rst) {state, index, summing, updating} <= 0;
  end

  // ---- Storage, read one clock after `index`.

  reg [WEIGHT_W-1:0] weights[0:INPUTS];
  reg [IN_W-1:0] inputs[0:INPUTS];
  reg [WEIGHT_W-1:0] weight;
  reg [IN_W-1:0] fresh_input, kept_input;
  reg is_bias;

  wire [WEIGHT_W-1:0] old_weight, new_weight;
  wire [INDEX_W-1:0] old_index;
  wire [INDEX_W-1:0] write_index = load_step ? index : old_index;

  // A RAM powers up as zeros, so a tool that ignores this builds the same. Some stop a loop at 5,000 iterations.
  integer first, i;
  initial
    for (first = 0; first <= INPUTS; first = first + 4096)
      for (i = first; i <= INPUTS && i < first + 4096; i = i + 1) weights[i] = 0;

  always @(posedge clk) begin
    if (load_step || updating[MULTIPLY]) weights[write_index] <= load_step ? s_axis_tdata : new_weight;
    if (sum_step) inputs[index] <= s_axis_tdata[IN_W-1:0];
    weight <= weights[index];
    kept_input <= inputs[index];
    {fresh_input, is_bias} <= {s_axis_tdata[IN_W-1:0], at_bias};
  end

  sq_delay #(.WIDTH(WEIGHT_W), .CLOCKS(MULTIPLY))
      weight_delay (.clk(clk), .ce(1'b1), .d(weight), .q(old_weight));
  sq_delay #(.WIDTH(INDEX_W), .CLOCKS(MULTIPLY + 1))
      index_delay (.clk(clk), .ce(1'b1), .d(index), .q(old_index));

  // ---- One multiplier makes w x, then (target - y) sigmoid'(s), then each update.

  localparam [FACTOR_W-1:0] ONE = 1 << IN_FRAC;

  reg [SUM_W-1:0] sum;
  reg [WEIGHT_W-1:0] delta;  // the error, and then the update for an input of 1

  wire [OUT_FRAC-1:0] y, slope;
  wire [IN_W-1:0] x = summing[0] ? fresh_input : kept_input;
  wire [FACTOR_W-1:0] factor = is_bias ? ONE : {{(FACTOR_W - IN_W) {x[IN_W-1]}}, x};
  wire [PRODUCT_W-1:0] product;

  sq_multiply #(
      .A_W    (WEIGHT_W),
      .B_W    (FACTOR_W),
      .USE_DSP(USE_DSP)
  ) multiply (
      .clk    (clk),
      .ce     (1'b1),
      .a      (summing[0] ? weight : delta),
      .b      (summing[0] || updating[0] ? factor : {{(FACTOR_W - OUT_FRAC) {1'b0}}, slope}),
      .product(product)
  );

  sq_activation #(
      .FUNCTION(SIGMOID),
      .IN_W    (SUM_W),
      .IN_FRAC (SUM_FRAC),
      .OUT_FRAC(OUT_FRAC),
      .Q       (Q),
      .PIPELINE(1)
  ) sigmoid (.clk(clk), .ce(1'b1), .x(sum), .y(y));

  sq_activation #(
      .FUNCTION(DERIVATIVE),
      .IN_W    (SUM_W),
      .IN_FRAC (SUM_FRAC),
      .OUT_FRAC(OUT_FRAC),
      .Q       (Q),
      .PIPELINE(1)
  ) derivative (.clk(clk), .ce(1'b1), .x(sum), .y(slope));

  // The product, widened so that any field of it can be picked, with room for a rounding bit below.
  localparam LOW = 32, HIGH = 64, DELTA_AT = LOW + 2 * OUT_FRAC + RATE_SHIFT - WEIGHT_FRAC;
  localparam CHANGE_W = WEIGHT_W + IN_W;

  wire [HIGH+PRODUCT_W+LOW-1:0] wide = {{HIGH{product[PRODUCT_W-1]}}, product, {LOW{1'b0}}};
  wire [CHANGE_W-1:0] moved = {{IN_W{old_weight[WEIGHT_W-1]}}, old_weight} + wide[LOW+IN_FRAC+:CHANGE_W]
                            + {{(CHANGE_W - 1) {1'b0}}, wide[LOW+IN_FRAC-1]};
  wire unused = &{1'b0, wide};
  wire [WEIGHT_W-2:0] moved_bits;
  wire negative, overflow;

  sq_align #(
      .IN_W   (CHANGE_W),
      .IN_FRAC(0),
      .WIDTH  (WEIGHT_W - 1),
      .FRAC   (0)
  ) saturate (.x(moved), .negative(negative), .bits(moved_bits), .beyond(overflow));

  assign new_weight = {negative, overflow ? {(WEIGHT_W - 1) {!negative}} : moved_bits};
  assign m_axis_tdata = state == ANSWERING ? {{(WEIGHT_W - OUT_FRAC) {1'b0}}, y} : weight;

  always @(posedge clk) begin
    if (state == IDLE) sum <= 0;
    else if (summing[MULTIPLY]) sum <= sum + wide[LOW+:SUM_W];

    if (state == SETTLING && timer == SETTLE_CLOCKS[4:0])
      delta <= wide[DELTA_AT+:WEIGHT_W] + {{(WEIGHT_W - 1) {1'b0}}, wide[DELTA_AT-1]};
    else if (state == SETTLING)
      delta <= {{(WEIGHT_W - OUT_FRAC - 1) {1'b0}}, target} - {{(WEIGHT_W - OUT_FRAC) {1'b0}}, y};
  end

endmodule

`default_nettype wire
