// A buffer for 2^ADDRESS_W - 1 bytes that keeps each one after it is read, in case it must be sent again.
//
// `forget` frees all that have been read, and `rewind` goes back to the first that has not been freed. `data` and
// `more` are right from two clocks after `taken` or `rewind`. One beat in two clocks.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_link_outbox #(
    parameter integer ADDRESS_W = 9  // at least 1
) (
    input  wire       clk,
    input  wire       rst,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output reg        s_axis_tready,
    output reg  [7:0] data,
    output reg        more,
    input  wire       taken,
    input  wire       forget,
    input  wire       rewind
);
  generate
    if (ADDRESS_W < 1) begin : g_bad_size
      sq_error_ADDRESS_W_must_be_at_least_1 error ();
    end
  endgenerate

  (* no_rw_check *) reg [7:0] ram[0:(1<<ADDRESS_W)-1];
  reg [ADDRESS_W-1:0] write_at, read_at, oldest;
  wire [ADDRESS_W-1:0] write_next = write_at + 1'b1;
  wire writes = s_axis_tvalid && s_axis_tready;

  always @(posedge clk) begin
    if (writes) ram[write_at] <= s_axis_tdata;
    data <= ram[read_at];

    if (writes) write_at <= write_next;
    if (taken) read_at <= read_at + 1'b1;
    if (rewind) read_at <= oldest;
    if (forget) oldest <= read_at;
    more <= read_at != write_at;
    s_axis_tready <= !writes && write_next != oldest;
    if (rst) {write_at, read_at, oldest, s_axis_tready} <= 0;
  end
endmodule

`default_nettype wire
