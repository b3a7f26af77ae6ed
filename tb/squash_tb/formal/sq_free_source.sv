// Everything that the neighbours of a stream module may legally do.
//
// Reset comes on the first clock and at any time after it. The source offers `next` whenever it likes, even
// during reset, and holds it until it is taken. Between offers its data is noise. The sink is free.
`default_nettype none

module sq_free_source #(
    parameter integer WIDTH = 8  // bits of an input beat
) (
    input  wire             clk,
    input  wire [WIDTH-1:0] next,
    output wire             rst,
    output wire [WIDTH-1:0] in_beat,
    output wire             in_valid,
    input  wire             in_ready,
    output wire             out_ready
);
  (* anyseq *) wire resets, offers, accepts;
  (* anyseq *) wire [WIDTH-1:0] noise;
  reg started = 1'b0, holding = 1'b0;
  reg [WIDTH-1:0] held = 0;

  assign rst = !started || resets;
  assign in_valid = holding || offers;
  assign in_beat = holding ? held : offers ? next : noise;
  assign out_ready = accepts;

  always @(posedge clk) begin
    started <= 1'b1;
    holding <= in_valid && !in_ready && !rst;
    held    <= in_beat;
  end
endmodule

`default_nettype wire
