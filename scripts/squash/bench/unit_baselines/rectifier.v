// The rectifier that people build today, for the benchmark: linear pieces of equal width and a plain multiplier.
// With FOLD, the pieces hold f(-|x|), which is 0 from 2^WIDTH codes on, and max(x, 0) is added.
// x and y have the same signed format. It is combinational; the stream ports are plain wires.
`default_nettype none

module rectifier #(
    parameter integer IN_W     = 16,  // bits of x and y
    parameter integer FOLD     = 1,   // 0 or 1
    parameter integer WIDTH    = 15,  // bits of x or |x| that find a piece and a place in it
    parameter integer PIECE_W  = 6,   // there are 2^PIECE_W pieces
    parameter integer GUARD    = 2,   // bits of a value below the output's last
    parameter integer FINE     = 10,  // and of a slope, at least GUARD
    parameter integer VALUE_W  = 14,
    parameter integer SLOPE_W  = 10,
    parameter integer SATURATE = 0,   // 1 if y can overflow
    parameter         CONTENTS = 0    // {value, slope} of each piece
) (
    input  wire            clk,
    input  wire            rst,
    input  wire [IN_W-1:0] s_axis_tdata,
    input  wire            s_axis_tvalid,
    output wire            s_axis_tready,
    output wire [IN_W-1:0] m_axis_tdata,
    output wire            m_axis_tvalid,
    input  wire            m_axis_tready
);

  assign {m_axis_tvalid, s_axis_tready} = {s_axis_tvalid, m_axis_tready};

  wire negative = s_axis_tdata[IN_W-1];
  wire [IN_W-1:0] code = s_axis_tdata ^ {IN_W{FOLD != 0 && negative}};
  wire signed [VALUE_W-1:0] value;
  wire signed [SLOPE_W-1:0] slope;

  sq_table #(
      .WIDTH   (VALUE_W + SLOPE_W),
      .DEPTH   (1 << PIECE_W),
      .CONTENTS(CONTENTS)
  ) words (.address(code[WIDTH-1-:PIECE_W]), .word({value, slope}));

  wire signed [IN_W+FINE-1:0] line = (value <<< FINE - GUARD) + slope * $signed({1'b0, code[WIDTH-PIECE_W-1:0]});
  wire [IN_W-1:0] piece = code >> WIDTH != 0 ? 0 : line[FINE+:IN_W];
  wire [IN_W-1:0] y = FOLD == 0 || negative ? piece : piece + s_axis_tdata;

  assign m_axis_tdata = SATURATE != 0 && y[IN_W-1] ? {1'b0, {(IN_W - 1) {1'b1}}} : y;

endmodule

`default_nettype wire
