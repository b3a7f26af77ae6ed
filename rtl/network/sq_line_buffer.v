// `q` is what `d` was DEPTH clocks with `ce` ago. A long delay is a RAM with two registers after it.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_line_buffer #(
    parameter integer WIDTH = 8,  // bits
    parameter integer DEPTH = 16  // from 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             ce,
    input  wire [WIDTH-1:0] d,
    output wire [WIDTH-1:0] q
);
  localparam integer LONGEST_IN_REGISTERS = 8;

  generate
    if (DEPTH < 1) begin : g_bad_depth
      sq_error_DEPTH_must_be_at_least_1 error ();
    end else if (DEPTH <= LONGEST_IN_REGISTERS) begin : g_registers
      wire unused = rst;
      sq_delay #(.WIDTH(WIDTH), .CLOCKS(DEPTH)) registers (.clk(clk), .ce(ce), .d(d), .q(q));
    end else begin : g_ram
      // Each word is read one step before it is written again, so the two never meet.
      localparam integer W = $clog2(DEPTH - 1);
      localparam integer TOP = DEPTH - 2;
      (* no_rw_check *) reg [WIDTH-1:0] ram[0:TOP];
      reg [WIDTH-1:0] read, settled;
      reg [W-1:0] write_at;
      wire [W-1:0] read_at;
      wire unused_last;
      assign q = settled;

      sq_counter #(.COUNT(DEPTH - 1)) address (.clk(clk), .rst(rst), .ce(ce), .value(read_at), .last(unused_last));

      always @(posedge clk) begin
        if (ce) begin
          ram[write_at] <= d;
          read <= ram[read_at];
          settled <= read;
          write_at <= read_at;
        end
        if (rst) write_at <= TOP[W-1:0];
      end
    end
  endgenerate
endmodule

`default_nettype wire
