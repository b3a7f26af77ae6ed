// Gives a core, which core.vh instantiates from s_axis_tdata to `parts`, the ports of sq_dot.
//
// With one digit this only delays tvalid as the core does its sums. With more, a combinational core sees a
// bit-plane a beat, lowest first, and its two's-complement parts are shifted and added.
// The sink must always be ready.
`default_nettype none

module peer_stream #(
    parameter integer BEAT_W  = 8,  // bits a beat
    parameter integer DIGITS  = 1,  // beats a result
    parameter integer OUTPUTS = 1,  // sums a result
    parameter integer PART_W  = 8,  // bits of each of the core's sums
    parameter integer STAGES  = 0,  // of registers in a core of one digit
    parameter integer SUM_W   = 8   // bits of each whole sum; at most PART_W + DIGITS
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire [       BEAT_W-1:0] s_axis_tdata,
    input  wire                     s_axis_tvalid,
    output wire                     s_axis_tready,
    output wire [OUTPUTS*SUM_W-1:0] m_axis_tdata,
    output wire                     m_axis_tvalid,
    input  wire                     m_axis_tready
);
  wire [OUTPUTS*PART_W-1:0] parts;
  `include "core.vh"
  assign s_axis_tready = m_axis_tready;

  genvar o;
  generate
    if (DIGITS == 1) begin : g_parallel
      reg [STAGES:0] earlier;
      wire [STAGES+1:0] valid = {earlier, s_axis_tvalid && s_axis_tready};
      always @(posedge clk) earlier <= rst ? 0 : valid[STAGES:0];
      assign {m_axis_tvalid, m_axis_tdata} = {valid[STAGES], parts};
    end else begin : g_serial
      wire step = s_axis_tvalid && s_axis_tready;
      wire last;
      reg first, done;
      sq_counter #(.COUNT(DIGITS)) digits (.clk(clk), .rst(rst), .ce(step), .value(), .last(last));
      always @(posedge clk) {first, done} <= rst ? 2'b10 : {step ? last : first, step && last};
      assign m_axis_tvalid = done;
      for (o = 0; o < OUTPUTS; o = o + 1) begin : g_output
        reg [PART_W+DIGITS-1:0] total;
        wire signed [PART_W-1:0] part = parts[o*PART_W+:PART_W], half = first ? 0 : total[DIGITS+:PART_W];
        wire signed [PART_W:0] high = part + half;
        always @(posedge clk) if (step) total <= {high, total[DIGITS-1:1]};
        assign m_axis_tdata[o*SUM_W+:SUM_W] = total[SUM_W-1:0];
      end
    end
  endgenerate
endmodule

`default_nettype wire
