// Makes words of the host's bytes, lowest first. After a reset they are a program, and then frames.
//
// A program is: its length in words less one; a check; those words; a check. Each check is the CRC-32 of all before
// it, begun from SIGNATURE. So a damaged length is refused before it is waited for. Once `refused`, it drops all bytes.
//
// Latency: one clock from a word's last byte. Rate: one byte a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_loader #(
    parameter integer COUNT_W   = 8,  // bits of a length
    parameter [31:0]  SIGNATURE = 0
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [        7:0] s_axis_tdata,
    input  wire               s_axis_tvalid,
    output reg                s_axis_tready,
    input  wire               receive,        // take a frame,
    input  wire [COUNT_W-1:0] length,         // of so many words, less one
    input  wire               refused,
    output reg  [       31:0] word,
    output wire               valid,          // a word of the program or of a frame
    output reg                loaded,         // for one clock
    output reg                damaged         // for one clock
);
  localparam [2:0] LENGTH = 0, LENGTH_CHECK = 1, PROGRAM = 2, PROGRAM_CHECK = 3, FRAMES = 4;

  reg [2:0] phase;
  reg [1:0] place;
  reg [COUNT_W-1:0] left;
  reg took, whole, checks, last;
  wire takes = s_axis_tvalid && s_axis_tready, fills = takes && &place;
  assign valid = whole && (phase == PROGRAM || phase == FRAMES);

  wire good;
  sq_overlay_crc #(.SIGNATURE(SIGNATURE)) crc (.clk(clk), .rst(rst), .data(word[31:24]), .valid(took), .good(good));

  always @(posedge clk) begin
    if (takes) {word, place} <= {s_axis_tdata, word[31:8], place + 1'b1};
    {took, whole} <= {takes, fills};
    checks  <= whole && (phase == LENGTH_CHECK || phase == PROGRAM_CHECK);
    damaged <= checks && !good;
    loaded  <= checks && good && phase == FRAMES;

    if (receive) left <= length;
    else if (whole && phase == LENGTH) left <= word[COUNT_W-1:0];
    else if (valid) left <= left - 1'b1;
    last <= left == 0;
    if (whole && phase != FRAMES && (phase != PROGRAM || last)) phase <= phase + 1'b1;

    if (receive || refused) s_axis_tready <= 1'b1;
    else if (fills && (phase == PROGRAM_CHECK || (phase == FRAMES && last))) s_axis_tready <= 1'b0;

    if (rst) begin
      {phase, place, s_axis_tready} <= {LENGTH, 2'd0, 1'b1};
      {took, whole, checks, damaged, loaded} <= 0;
    end
  end
endmodule

`default_nettype wire
