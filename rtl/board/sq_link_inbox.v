// Holds one packet's bytes until they are known to be good, and then gives all but the last four, its checksum.
//
// `begins` starts a packet, and `valid` adds a byte: at most 2^ADDRESS_W - 1 of them. A packet that begins before
// the last one has left is not stored, and `stored` is low. `keep` needs `stored`, and comes at least two clocks
// after the last byte. One beat in two clocks.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_link_inbox #(
    parameter integer ADDRESS_W = 9  // at least 3
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       begins,
    input  wire [7:0] data,
    input  wire       valid,
    output reg        stored,
    input  wire       keep,
    output reg  [7:0] m_axis_tdata,
    output reg        m_axis_tvalid,
    input  wire       m_axis_tready
);
  generate
    if (ADDRESS_W < 3) begin : g_bad_size
      sq_error_ADDRESS_W_must_be_at_least_3 error ();
    end
  endgenerate

  localparam [ADDRESS_W-1:0] CHECKSUM_BYTES = 4;
  (* no_rw_check *) reg [7:0] ram[0:(1<<ADDRESS_W)-1];
  reg [ADDRESS_W-1:0] write_at, read_at;
  reg giving, more;
  wire writes = valid && stored;
  wire reads = giving && more && !m_axis_tvalid;

  always @(posedge clk) begin
    if (writes) ram[write_at] <= data;
    if (reads) m_axis_tdata <= ram[read_at];

    if (writes) write_at <= write_at + 1'b1;
    if (reads) read_at <= read_at + 1'b1;
    if (begins && !giving) {write_at, read_at} <= 0;
    more <= read_at + CHECKSUM_BYTES != write_at;
    stored <= begins ? !giving : stored && !keep;
    giving <= keep || (giving && more);
    m_axis_tvalid <= reads || (m_axis_tvalid && !m_axis_tready);
    if (rst) {stored, giving, m_axis_tvalid} <= 3'b000;
  end
endmodule

`default_nettype wire
