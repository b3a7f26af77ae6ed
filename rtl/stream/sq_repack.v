// Regroups each packet's bytes from beats of IN_BYTES into beats of OUT_BYTES, in any ratio. Byte 0 is lowest.
//
// tkeep marks the bytes that count: all of them, or on a packet's last beat the lowest few. The others come out as
// zeros. `incomplete` rises after a beat out that lacks bytes, and falls after the next packet that has no such beat.
// Latency one clock. The narrow side runs at one beat a clock, counting the null bytes that fill a last beat out.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_repack #(
    parameter integer IN_BYTES  = 4,
    parameter integer OUT_BYTES = 3
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [ 8*IN_BYTES-1:0] s_axis_tdata,
    input  wire [   IN_BYTES-1:0] s_axis_tkeep,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    input  wire                   s_axis_tlast,
    output wire [8*OUT_BYTES-1:0] m_axis_tdata,
    output wire [  OUT_BYTES-1:0] m_axis_tkeep,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready,
    output wire                   m_axis_tlast,
    output reg                    incomplete
);
  function integer sq_common_divisor(input integer a, input integer b);
    integer n;
    begin
      sq_common_divisor = 1;
      for (n = 2; n <= a && n <= b; n = n + 1) if (a % n == 0 && b % n == 0) sq_common_divisor = n;
    end
  endfunction

  // Sizes count parts of PART bytes. Beats enter at the top of `data`, and leave from above its `free` lowest parts.
  localparam integer PART = sq_common_divisor(IN_BYTES, OUT_BYTES);
  localparam integer IN = IN_BYTES / PART, OUT = OUT_BYTES / PART, SIZE = IN + OUT - 1, BYTES = SIZE * PART;
  localparam integer W = $clog2(SIZE + 1), CHOICE_W = IN > 1 ? $clog2(IN) : 1;

  reg [8*BYTES-1:0] data;
  reg [BYTES-1:0] keep;
  reg [W-1:0] free;
  reg ending, lacking;  // the packet's last beat is in; an earlier beat of it lacked bytes
  wire [8*IN_BYTES-1:0] in_data;
  wire [IN_BYTES-1:0] in_keep;
  wire [8*(IN_BYTES+BYTES)-1:0] pushed_data = {in_data, data};
  wire [IN_BYTES+BYTES-1:0] pushed_keep = {in_keep, keep};
  wire unused = &{pushed_data[8*IN_BYTES-1:0], pushed_keep[IN_BYTES-1:0]};
  wire [BYTES:0] keep_then_none = {1'b0, keep};
  wire [9*OUT_BYTES:0] choices[0:IN-1];
  wire byte_follows;

  genvar n;
  generate
    if (IN_BYTES < 1 || IN_BYTES > 4096 || OUT_BYTES < 1) begin : g_bad_size
      sq_error_IN_BYTES_must_be_1_to_4096_and_OUT_BYTES_at_least_1 error ();
    end else begin : g_bytes
      for (n = 0; n < IN_BYTES; n = n + 1) begin : g_byte
        assign in_data[8*n+:8] = s_axis_tdata[8*n+:8] & {8{in_keep[n]}};
      end
      for (n = 0; n < IN; n = n + 1) begin : g_choice
        assign choices[n] = {keep_then_none[n*PART+:OUT_BYTES+1], data[8*n*PART+:8*OUT_BYTES]};
      end
    end
  endgenerate

  assign {byte_follows, m_axis_tkeep, m_axis_tdata} = choices[IN > 1 ? free[CHOICE_W-1:0] : {CHOICE_W{1'b0}}];
  assign m_axis_tvalid = free < IN[W-1:0];
  assign m_axis_tlast = ending && !byte_follows;

  wire pop = m_axis_tvalid && m_axis_tready;
  wire [W-1:0] freed = !pop ? free : m_axis_tlast ? SIZE[W-1:0] : free + OUT[W-1:0];
  wire room = freed >= IN[W-1:0];
  wire filling = ending && !(pop && m_axis_tlast);  // with null beats, until the last byte has left
  wire push = room && (filling || s_axis_tvalid);
  wire lacks = !(&m_axis_tkeep);

  // Not ready in reset, so that a source outside this reset loses nothing.
  assign s_axis_tready = room && !filling && !rst;
  assign in_keep = s_axis_tkeep & {IN_BYTES{!filling}};

  always @(posedge clk) begin
    if (push) {data, keep} <= {pushed_data[8*IN_BYTES+:8*BYTES], pushed_keep[IN_BYTES+:BYTES]};
    free   <= push ? freed - IN[W-1:0] : freed;
    ending <= filling || (push && s_axis_tlast);
    if (pop) lacking <= !m_axis_tlast && (lacking || lacks);
    if (pop) incomplete <= lacks || (m_axis_tlast ? lacking : incomplete);
    if (rst) {free, ending, lacking, incomplete} <= {SIZE[W-1:0], 3'b000};
  end
endmodule

`default_nettype wire
