// The maximum or the sum of each window along one axis of a stream. Codes are unsigned.
//
// A line is SIZE cells, and a cell is INNER beats, each pooled with the same beat of its neighbours.
// There is a running result for each window that is open at once, so no window is ever stored.
// Latency one clock; one beat a clock. Windows that end past the line cost clocks, but for the last one.
`default_nettype none

module sq_pool_1d #(
    parameter integer SIZE      = 8,  // cells a line
    parameter integer INNER     = 2,  // beats a cell
    parameter integer KERNEL    = 3,  // cells a window
    parameter integer STRIDE    = 2,  // cells between windows
    parameter integer PAD       = 0,  // cells of the first window that lie before the line
    parameter integer POSITIONS = 4,  // windows a line; each covers at least one cell
    parameter integer LANES     = 2,  // codes a beat
    parameter integer WIDTH     = 8,  // bits a code, with room for the sum
    parameter integer SUM       = 0   // 0: maximum; 1: sum
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [LANES*WIDTH-1:0] s_axis_tdata,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    output reg  [LANES*WIDTH-1:0] m_axis_tdata,
    output reg                    m_axis_tvalid,
    input  wire                   m_axis_tready
);
  localparam integer BITS = LANES * WIDTH;
  localparam integer OPEN = (KERNEL - 1) / STRIDE + 1;
  // The last window is given as soon as the line, and the window before it, have ended.
  localparam integer LAST_START = (POSITIONS - 1) * STRIDE - PAD;
  localparam integer FULL_END = LAST_START + KERNEL - 1;
  localparam integer EARLIEST = POSITIONS > 1 && FULL_END - STRIDE >= SIZE - 1 ? FULL_END - STRIDE + 1 : SIZE - 1;
  localparam integer LAST_END = FULL_END < EARLIEST ? FULL_END : EARLIEST;
  localparam integer LAST_AGE = (LAST_END - LAST_START) / STRIDE;
  localparam integer CELLS = LAST_END < SIZE ? SIZE : LAST_END + 1;
  localparam integer W = CELLS > 1 ? $clog2(CELLS) : 1;

  wire [(INNER > 1 ? $clog2(INNER) : 1)-1:0] unused_beat;
  wire [W-1:0] index;
  wire last_beat, last_cell, on_line, opens, closes;
  wire closes_last = index == LAST_END[W-1:0];
  reg first;

  wire advance = m_axis_tready || !m_axis_tvalid;
  wire offered = s_axis_tvalid || !on_line;
  wire step = offered && advance;
  assign s_axis_tready = advance && on_line;

  sq_counter #(.COUNT(INNER)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));
  sq_counter #(.COUNT(CELLS)) cells (.clk(clk), .rst(rst), .ce(step && last_beat), .value(index), .last(last_cell));
  sq_span #(.W(W), .FIRST(0), .LAST(CELLS > SIZE ? SIZE - 1 : 1 << W), .STRIDE(1)) line (.index(index), .hit(on_line));
  sq_span #(.W(W), .FIRST(-PAD), .LAST(1 << W), .STRIDE(STRIDE)) starts (.index(index), .hit(opens));
  sq_span #(.W(W), .FIRST(KERNEL - 1 - PAD), .LAST(FULL_END - STRIDE), .STRIDE(STRIDE)) ends (
      .index(index), .hit(closes)
  );

  // Running results, youngest window lowest. When a window opens, each moves up one place.
  wire [OPEN*BITS-1:0] stored;
  wire [(OPEN+1)*BITS-1:0] aged = {stored, {BITS{1'b0}}};
  reg [OPEN*BITS-1:0] updated;
  reg [WIDTH-1:0] code, so_far;
  reg fresh;
  integer age, n;

  always @* begin
    for (age = 0; age < OPEN; age = age + 1) begin
      fresh = age == 0 ? opens || (first && PAD % STRIDE != 0) : first;
      for (n = 0; n < LANES; n = n + 1) begin
        code   = on_line ? s_axis_tdata[n*WIDTH+:WIDTH] : {WIDTH{1'b0}};
        so_far = opens && age != 0 ? aged[age*BITS+n*WIDTH+:WIDTH] : aged[(age+1)*BITS+n*WIDTH+:WIDTH];
        if (SUM != 0) updated[age*BITS+n*WIDTH+:WIDTH] = fresh ? code : so_far + code;
        else updated[age*BITS+n*WIDTH+:WIDTH] = fresh || code > so_far ? code : so_far;
      end
    end
  end

  sq_line_buffer #(.WIDTH(OPEN * BITS), .DEPTH(INNER)) results (
      .clk(clk), .rst(rst), .ce(step), .d(updated), .q(stored)
  );

  always @(posedge clk) begin
    if (advance) m_axis_tvalid <= offered && (closes || closes_last);
    if (advance) m_axis_tdata <= closes_last ? updated[LAST_AGE*BITS+:BITS] : updated[(OPEN-1)*BITS+:BITS];
    if (step && last_beat) first <= last_cell;
    if (rst) {m_axis_tvalid, first} <= 2'b01;
  end
endmodule

`default_nettype wire
