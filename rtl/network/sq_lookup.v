// Any function of a narrow code, from a table: one for all channels, or one for each.
//
// Each lane has a copy of what it needs, lane 0 lowest in TABLES or TABLES_ROM. A table is ordered by beat, if
// each channel has its own, and then by the code's bits. Latency two clocks; one beat a clock.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_lookup #(
    parameter integer CHANNELS    = 2,
    parameter integer LANES       = 1,  // channels a beat; divides CHANNELS
    parameter integer IN_W        = 2,  // bits a code in
    parameter integer OUT_W       = 4,  // bits a code out
    parameter integer PER_CHANNEL = 1,  // 0: there is one table, which every lane copies
    parameter integer COPIES = PER_CHANNEL != 0 ? LANES : 1,  // different tables; leave as it is
    parameter integer BEATS = PER_CHANNEL != 0 ? CHANNELS / LANES : 1,  // likewise
    parameter [64*COPIES-1:0] TABLES_ROM = 0,  // generated tables in place of TABLES: see sq_rom
    parameter [(TABLES_ROM == 0 ? COPIES * BEATS * OUT_W << IN_W : 1)-1:0] TABLES = 'h1b2d4e87
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [ LANES*IN_W-1:0] s_axis_tdata,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    output reg  [LANES*OUT_W-1:0] m_axis_tdata,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready
);
  localparam integer DEPTH = BEATS << IN_W, BEAT_W = BEATS > 1 ? $clog2(BEATS) : 1;
  localparam integer TABLE_BITS = TABLES_ROM == 0 ? DEPTH * OUT_W : 1;

  wire [LANES*OUT_W-1:0] words;
  wire [BEAT_W-1:0] beat;
  wire ce, unused_last;

  assign s_axis_tready = ce;
  sq_pipeline #(.STAGES(2)) pipeline (
      .clk(clk), .rst(rst), .s_axis_tvalid(s_axis_tvalid), .ce(ce),
      .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
  );
  sq_counter #(.COUNT(BEATS)) beats (.clk(clk), .rst(rst), .ce(ce && s_axis_tvalid), .value(beat), .last(unused_last));
  always @(posedge clk) if (ce) m_axis_tdata <= words;

  genvar n;
  generate
    if (LANES < 1 || CHANNELS % LANES != 0) begin : g_bad_lanes
      sq_error_LANES_must_divide_CHANNELS error ();
    end
    for (n = 0; n < LANES; n = n + 1) begin : g_lane
      localparam integer COPY = n % COPIES;
      wire [BEAT_W+IN_W-1:0] address = {beat, s_axis_tdata[n*IN_W+:IN_W]};
      wire unused = &address;
      sq_rom #(
          .WIDTH(OUT_W), .DEPTH(DEPTH), .ROM(TABLES_ROM[64*COPY+:64]),
          .CONTENTS(TABLES[(TABLES_ROM == 0 ? COPY * TABLE_BITS : 0)+:TABLE_BITS])
      ) entries (.clk(clk), .ce(ce), .address(address[$clog2(DEPTH)-1:0]), .word(words[n*OUT_W+:OUT_W]));
    end
  endgenerate
endmodule

`default_nettype wire
