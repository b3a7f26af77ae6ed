// Cuts every timing path of a stream: tdata, tvalid and tready all come from registers.
//
// Latency one clock; one beat a clock. Holds up to two beats.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_register_slice #(
    parameter integer WIDTH = 8  // bits a beat
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output reg              s_axis_tready,
    output reg  [WIDTH-1:0] m_axis_tdata,
    output reg              m_axis_tvalid,
    input  wire             m_axis_tready
);
  generate
    if (WIDTH < 1) begin : g_bad_width
      sq_error_WIDTH_must_be_at_least_1 error ();
    end
  endgenerate

  // Catches the beat that arrives on the clock when the output stalls. It is full while tready is low.
  reg [WIDTH-1:0] spare;
  wire advance = m_axis_tready || !m_axis_tvalid;

  always @(posedge clk) begin
    if (s_axis_tready) spare <= s_axis_tdata;
    if (advance) m_axis_tdata <= s_axis_tready ? s_axis_tdata : spare;

    if (advance) m_axis_tvalid <= s_axis_tvalid || !s_axis_tready;
    s_axis_tready <= advance || (s_axis_tready && !s_axis_tvalid);
    if (rst) begin
      m_axis_tvalid <= 1'b0;
      s_axis_tready <= 1'b1;
    end
  end
endmodule

`default_nettype wire
