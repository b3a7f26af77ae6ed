// Gives each pixel TIMES times: once as it comes in, and then from memory. No latency; one beat out a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_repeat #(
    parameter integer WIDTH = 8,  // bits a beat
    parameter integer BEATS = 2,  // beats a pixel
    parameter integer TIMES = 3
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    output wire [WIDTH-1:0] m_axis_tdata,
    output wire             m_axis_tvalid,
    input  wire             m_axis_tready
);
  generate
    if (TIMES == 1) begin : g_wires
      wire unused = &{clk, rst};
      assign {m_axis_tdata, m_axis_tvalid, s_axis_tready} = {s_axis_tdata, s_axis_tvalid, m_axis_tready};
    end else begin : g_memory
      wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
      wire [$clog2(TIMES)-1:0] unused_time;
      wire [WIDTH-1:0] stored;
      wire last_beat, last_time;
      wire step = m_axis_tvalid && m_axis_tready;
      reg first;

      assign m_axis_tdata  = first ? s_axis_tdata : stored;
      assign m_axis_tvalid = s_axis_tvalid || !first;
      assign s_axis_tready = m_axis_tready && first;

      sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));
      sq_counter #(.COUNT(TIMES)) times (
          .clk(clk), .rst(rst), .ce(step && last_beat), .value(unused_time), .last(last_time)
      );
      sq_line_buffer #(.WIDTH(WIDTH), .DEPTH(BEATS)) pixel (.clk(clk), .rst(rst), .ce(step), .d(m_axis_tdata), .q(stored));

      always @(posedge clk)
        if (rst) first <= 1'b1;
        else if (step && last_beat) first <= last_time;
    end
  endgenerate
endmodule

`default_nettype wire
