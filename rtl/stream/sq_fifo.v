// A first-in, first-out buffer for at least DEPTH beats, in inferred RAM. Its outputs are all registers.
//
// Latency two clocks, and one beat a clock. DEPTH 1 is a single register: one clock, and a beat every two.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_fifo #(
    parameter integer WIDTH = 8,  // bits a beat
    parameter integer DEPTH = 16  // beats; need not be a power of two
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    output reg  [WIDTH-1:0] m_axis_tdata,
    output reg              m_axis_tvalid,
    input  wire             m_axis_tready
);
  wire push = s_axis_tvalid && s_axis_tready;

  generate
    if (WIDTH < 1) begin : g_bad_width
      sq_error_WIDTH_must_be_at_least_1 error ();
    end else if (DEPTH < 1) begin : g_bad_depth
      sq_error_DEPTH_must_be_at_least_1 error ();
    end else if (DEPTH == 1) begin : g_register
      assign s_axis_tready = !m_axis_tvalid;
      always @(posedge clk) begin
        if (push) m_axis_tdata <= s_axis_tdata;
        m_axis_tvalid <= !rst && (push || (m_axis_tvalid && !m_axis_tready));
      end
    end else begin : g_ram
      localparam integer W = $clog2(DEPTH);
      (* no_rw_check *) reg [WIDTH-1:0] ram[0:DEPTH-1];
      reg room, stocked;
      wire [W-1:0] write_at, read_at;
      wire write_wraps, read_wraps;
      wire pop = stocked && (m_axis_tready || !m_axis_tvalid);

      sq_counter #(.COUNT(DEPTH)) writes (.clk(clk), .rst(rst), .ce(push), .value(write_at), .last(write_wraps));
      sq_counter #(.COUNT(DEPTH)) reads (.clk(clk), .rst(rst), .ce(pop), .value(read_at), .last(read_wraps));

      wire one_free = write_wraps ? read_at == 0 : read_at == write_at + 1'b1;
      wire one_left = read_wraps ? write_at == 0 : write_at == read_at + 1'b1;
      assign s_axis_tready = room;

      always @(posedge clk) begin
        if (push) ram[write_at] <= s_axis_tdata;
        if (pop) m_axis_tdata <= ram[read_at];

        if (push != pop) begin
          room <= pop || !one_free;
          stocked <= push || !one_left;
        end
        m_axis_tvalid <= pop || (m_axis_tvalid && !m_axis_tready);
        if (rst) {room, stocked, m_axis_tvalid} <= 3'b100;
      end
    end
  endgenerate
endmodule

`default_nettype wire
