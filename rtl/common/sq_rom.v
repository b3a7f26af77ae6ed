// A constant table of any size. `word` follows `address` by one clock with `ce`.
//
// A small table is the parameter CONTENTS. A large one would pass the tools' limits on a vector, so
// squash_model.rom writes it as the `case` items of a module, and ROM says which. Synthesis makes a `case` a
// power of two deep, so that module holds the table cut into columns of 2^ROW_W words, side by side.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_rom #(
    parameter integer WIDTH = 8,  // bits a word
    parameter integer DEPTH = 4,  // words
    parameter [63:0] ROM = 0,  // 0, or a generated table's number, whose low byte is ROW_W
    parameter [(ROM == 0 ? DEPTH * WIDTH : 1)-1:0] CONTENTS = 0,  // word 0 lowest
    parameter STYLE = "auto"  // for CONTENTS: see sq_table
) (
    input  wire                                       clk,
    input  wire                                       ce,
    input  wire [(DEPTH > 1 ? $clog2(DEPTH) : 1)-1:0] address,
    output wire [                          WIDTH-1:0] word
);
  localparam integer ADDRESS_W = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam integer ROW_W = ROM == 0 ? ADDRESS_W : {24'd0, ROM[7:0]};
  localparam integer COLUMNS = (DEPTH - 1 >> ROW_W) + 1;

  wire [COLUMNS*WIDTH-1:0] row_d;
  reg  [COLUMNS*WIDTH-1:0] row_q;
  always @(posedge clk) if (ce) row_q <= row_d;

  generate
    if (ROM == 0) begin : g_parameter
      sq_table #(.WIDTH(WIDTH), .DEPTH(DEPTH), .CONTENTS(CONTENTS), .STYLE(STYLE)) rows (.address(address), .word(row_d));
    end else begin : g_generated
      wire unused = CONTENTS;
      sq_generated_rom #(.ROM(ROM), .ROW_W(ROW_W), .WIDTH(COLUMNS * WIDTH)) rows (
          .address(address[ROW_W-1:0]), .word(row_d)
      );
    end

    if (COLUMNS == 1) begin : g_whole
      assign word = row_q;
    end else begin : g_columns
      reg [ADDRESS_W-ROW_W-1:0] column;
      always @(posedge clk) if (ce) column <= address[ADDRESS_W-1:ROW_W];
      assign word = row_q[column*WIDTH+:WIDTH];
    end
  endgenerate
endmodule

`default_nettype wire
