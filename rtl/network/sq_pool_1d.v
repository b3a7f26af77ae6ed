// The maximum or the sum of each window along one axis of a stream. Codes are unsigned.
//
// A line is SIZE cells, and a cell is INNER beats, each pooled with the same beat of its neighbours.
// There is a running result for each window that is open at once, so no window is ever stored.
// Latency one clock; one beat a clock. Windows that end past the line cost clocks, but for the last one.
// Where many windows overlap, SLIDING takes less logic and more memory, and the last window costs clocks too.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_pool_1d #(
    parameter integer SIZE      = 8,  // cells a line
    parameter integer INNER     = 2,  // beats a cell
    parameter integer KERNEL    = 3,  // cells a window
    parameter integer STRIDE    = 2,  // cells between windows
    parameter integer PAD       = 0,  // cells of the first window that lie before the line
    parameter integer POSITIONS = 4,  // windows a line; each covers at least one cell
    parameter integer LANES     = 2,  // codes a beat
    parameter integer WIDTH     = 8,  // bits a code, with room for the sum
    parameter integer SUM       = 0,  // 0: maximum; 1: sum
    parameter integer SLIDING   = 0,  // 1: use sq_pool_sliding
    parameter integer INVERTED  = 0   // 1: a maximum's registers hold complements; 2: those that feed it do
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [LANES*WIDTH-1:0] s_axis_tdata,
    input  wire                   s_axis_tvalid,
    output wire                   s_axis_tready,
    output wire [LANES*WIDTH-1:0] m_axis_tdata,
    output wire                   m_axis_tvalid,
    input  wire                   m_axis_tready
);
  localparam integer BITS = LANES * WIDTH;
  // A window's age is the strides since it opened. Its running result is in place age % OPEN.
  localparam integer OLDEST = (KERNEL - 1) / STRIDE;
  localparam integer OPEN = POSITIONS <= OLDEST ? POSITIONS : OLDEST + 1;
  // The last window is given as soon as the line, and the window before it, have ended.
  localparam integer LAST_START = (POSITIONS - 1) * STRIDE - PAD;
  localparam integer FULL_END = LAST_START + KERNEL - 1;
  localparam integer EARLIEST = POSITIONS > 1 && FULL_END - STRIDE >= SIZE - 1 ? FULL_END - STRIDE + 1 : SIZE - 1;
  localparam integer LAST_END = SLIDING != 0 || FULL_END < EARLIEST ? FULL_END : EARLIEST;
  localparam integer LAST_AGE = (LAST_END - LAST_START) / STRIDE;
  localparam integer CELLS = LAST_END < SIZE ? SIZE : LAST_END + 1;
  localparam integer W = CELLS > 1 ? $clog2(CELLS) : 1;

  wire [(INNER > 1 ? $clog2(INNER) : 1)-1:0] unused_beat;
  wire [W-1:0] index;
  wire last_beat, last_cell, on_line, closes;
  wire closes_last = index == LAST_END[W-1:0];

  wire advance = m_axis_tready || !m_axis_tvalid;
  wire offered = s_axis_tvalid || !on_line;
  wire step = offered && advance;
  assign s_axis_tready = advance && on_line;

  sq_counter #(.COUNT(INNER)) beats (.clk(clk), .rst(rst), .ce(step), .value(unused_beat), .last(last_beat));
  sq_counter #(.COUNT(CELLS)) cells (.clk(clk), .rst(rst), .ce(step && last_beat), .value(index), .last(last_cell));

  wire [BITS-1:0] codes = on_line ? s_axis_tdata : {BITS{1'b0}};

  generate
    if (POSITIONS == 1 && CELLS == SIZE) begin : g_one_window
      assign {on_line, closes} = 2'b10;
    end else begin : g_windows
      sq_span #(.W(W), .FIRST(0), .LAST(CELLS > SIZE ? SIZE - 1 : 1 << W), .STRIDE(1)) line (
          .index(index), .hit(on_line)
      );
      sq_span #(.W(W), .FIRST(KERNEL - 1 - PAD), .LAST(FULL_END - STRIDE), .STRIDE(STRIDE)) ends (
          .index(index), .hit(closes)
      );
    end

    if (SLIDING != 0) begin : g_sliding
      wire unused = last_cell;
      sq_pool_sliding #(.INNER(INNER), .KERNEL(KERNEL), .LANES(LANES), .WIDTH(WIDTH), .SUM(SUM), .W(W)) sliding (
          .clk(clk), .rst(rst), .ce(advance), .valid(offered), .wanted(closes || closes_last), .index(index),
          .codes(codes), .result(m_axis_tdata), .result_valid(m_axis_tvalid)
      );
    end else begin : g_running
      // Otherwise the first cell of a line is one on which a window opens.
      localparam MAY_START_LATE = POSITIONS == 1 || PAD % STRIDE != 0 || LAST_START < 0;
      wire ages, opens;
      if (POSITIONS == 1) begin : g_from_first
        assign {ages, opens} = 2'b00;
      end else begin : g_each_stride
        sq_span #(.W(W), .FIRST(-PAD), .LAST(1 << W), .STRIDE(STRIDE)) strides (.index(index), .hit(ages));
        sq_span #(.W(W), .FIRST(-PAD), .LAST(OPEN <= OLDEST ? LAST_START : 1 << W), .STRIDE(STRIDE)) starts (
            .index(index), .hit(opens)
        );
      end

      // A comparator adds one code to the other's complement. An iCE40 takes a LUT to make that, unless a register has it.
      localparam [BITS-1:0] FLIP = {BITS{INVERTED == 1}};

      // At each stride every running result moves up one place. The top one comes round, unless a window opens.
      wire [OPEN*BITS-1:0] kept;
      wire [OPEN*BITS-1:0] stored = kept ^ {OPEN{FLIP}};
      wire [(OPEN+1)*BITS-1:0] moved = {stored, stored[(OPEN-1)*BITS+:BITS]};
      wire unused = &moved[OPEN*BITS+:BITS];
      reg [OPEN*BITS-1:0] updated;
      reg [BITS-1:0] result;
      reg [WIDTH-1:0] code, so_far;
      reg first, fresh, moves, valid;
      integer place, n;

      always @* begin
        for (place = 0; place < OPEN; place = place + 1) begin
          fresh = place == 0 ? opens || (first && MAY_START_LATE) : first;
          moves = ages && (place != 0 || OPEN <= OLDEST);
          for (n = 0; n < LANES; n = n + 1) begin
            code   = codes[n*WIDTH+:WIDTH];
            so_far = moves ? moved[place*BITS+n*WIDTH+:WIDTH] : stored[place*BITS+n*WIDTH+:WIDTH];
            if (SUM != 0) updated[place*BITS+n*WIDTH+:WIDTH] = fresh ? code : so_far + code;
            else updated[place*BITS+n*WIDTH+:WIDTH] = fresh || (INVERTED == 2 ? so_far < code : code > so_far) ? code : so_far;
          end
        end
      end

      sq_line_buffer #(.WIDTH(OPEN * BITS), .DEPTH(INNER)) results (
          .clk(clk), .rst(rst), .ce(step), .d(updated ^ {OPEN{FLIP}}), .q(kept)
      );

      always @(posedge clk) begin
        if (advance) valid <= offered && (closes || closes_last);
        if (advance) result <= FLIP ^ (closes_last ? updated[LAST_AGE%OPEN*BITS+:BITS] : updated[OLDEST%OPEN*BITS+:BITS]);
        if (step && last_beat) first <= last_cell;
        if (rst) {valid, first} <= 2'b01;
      end
      assign {m_axis_tdata, m_axis_tvalid} = {result ^ FLIP, valid};
    end
  endgenerate
endmodule

`default_nettype wire
