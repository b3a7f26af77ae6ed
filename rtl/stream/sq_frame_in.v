// Makes every packet exactly BEATS beats long, so that the modules behind it can count instead of watch tlast.
//
// A packet whose tlast comes early is filled with zeros. One whose tlast is late loses its surplus.
// Either raises `frame_error`, which falls again at the end of the next packet of the right length.
// Latency one clock; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_frame_in #(
    parameter integer WIDTH = 8,  // bits a beat
    parameter integer BEATS = 12  // beats a frame
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    input  wire             s_axis_tlast,
    output wire [WIDTH-1:0] m_axis_tdata,
    output wire             m_axis_tvalid,
    input  wire             m_axis_tready,
    output reg              frame_error
);
  reg filling, dropping;
  wire ready, last_beat;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  wire valid = filling || (s_axis_tvalid && !dropping);
  wire step = valid && ready;

  // Not ready in reset, so that a source outside this reset loses nothing.
  assign s_axis_tready = !rst && (dropping || (ready && !filling));

  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));

  always @(posedge clk)
    if (rst) {filling, dropping, frame_error} <= 3'b000;
    else if (dropping) dropping <= !(s_axis_tvalid && s_axis_tlast);
    else if (filling) filling <= !(step && last_beat);
    else if (step && (s_axis_tlast || last_beat))
      {filling, dropping, frame_error} <= {!last_beat, !s_axis_tlast, s_axis_tlast != last_beat};

  sq_register_slice #(.WIDTH(WIDTH)) slice (
      .clk(clk), .rst(rst),
      .s_axis_tdata(filling ? {WIDTH{1'b0}} : s_axis_tdata), .s_axis_tvalid(valid), .s_axis_tready(ready),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
endmodule

`default_nettype wire
