// Obeys the overlay's commands: first the host's, which may only fill the memories, and then those in the main memory,
// from its word 0 to an ANSWER, once for each frame. Every write to a memory comes from here.
//
// It says GOOD after a program has loaded, and before each answer. If the program is damaged, or works for
// 2^PATIENCE_W clocks without turning to the host, it says so once and does nothing more until a reset.
//
// Rate: a command or a copied word a clock. The 4 words after a RUN, a RECEIVE or an ANSWER are fetched and dropped.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_overlay_sequencer #(
    parameter integer ROW_WORDS  = 1,  // in a row of the main memory
    parameter integer ADDRESS_W  = 6,  // bits of a word's address in the main memory
    parameter integer COUNT_W    = 8,  // bits of a length, or of a word's address in any memory; more than ADDRESS_W
    parameter integer PATIENCE_W = 10
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire [            31:0] host_word,
    input  wire                    host_valid,
    input  wire                    loaded,
    input  wire                    damaged,
    output reg                     receive,
    output reg                     refused,
    output reg  [   ADDRESS_W-1:0] fetch_at,
    output wire                    running,        // the main memory's read port is not the sequencer's
    input  wire [32*ROW_WORDS-1:0] row,            // three clocks after `fetch_at`
    output reg  [             7:0] command,        // 0 between commands
    output wire [            23:0] value,
    output reg                     start,
    input  wire                    busy,
    input  wire [            31:0] result,
    input  wire                    result_valid,
    input  wire                    result_ends_pixel,
    output reg  [             3:0] writes,         // to the main memory, the weights, the constants or the table
    output reg  [     COUNT_W-1:0] write_at,
    output reg  [            31:0] write_word,
    output reg  [             7:0] m_axis_tdata,
    output reg                     m_axis_tvalid,
    input  wire                    m_axis_tready
);
  `include "sq_overlay.vh"

  localparam [7:0] GOOD = 8'hA5, DAMAGED = 8'hE1, OVERDUE = 8'hE2;
  localparam [2:0] LOADING = 0, FETCHING = 1, RUNNING = 2, RECEIVING = 3, REPORTING = 4, READING = 5, SENDING = 6, STOPPED = 7;

  reg [2:0] state;
  reg [31:0] word;  // the next command, or a word to copy or to send
  reg [3:0] fetches;  // bit n: a word was asked for n + 1 clocks ago
  reg [COUNT_W-1:0] left;  // words to copy or to send, less one
  reg [ADDRESS_W-1:0] target_step;
  reg [PATIENCE_W:0] waited;
  reg [1:0] memory, place;
  reg [2:0] was_running;
  reg arrived, copying, answering, skips, was_busy, was_damaged, last_sent;
  wire [31:0] fetched;

  generate
    if (ROW_WORDS == 1) begin : g_whole_row
      assign fetched = row;
    end else begin : g_part_of_row
      wire [$clog2(ROW_WORDS)-1:0] part;
      sq_delay #(.WIDTH($clog2(ROW_WORDS)), .CLOCKS(3)) delay (
          .clk(clk), .ce(1'b1), .d(fetch_at[$clog2(ROW_WORDS)-1:0]), .q(part)
      );
      assign fetched = row[32*part+:32];
    end
  endgenerate

  // A word is in `word`, and a clock later in `write_word`, with its command beside it.
  wire listens = state == LOADING || state == RECEIVING;
  wire obeys = arrived && !copying && (state == LOADING || state == FETCHING);
  wire copies = arrived && copying && !receive;
  wire [7:0] next = word[31:24];
  wire turns = obeys && state == FETCHING;
  wire asks = state == FETCHING || (state == READING && fetches == 0);
  wire sends = !m_axis_tvalid && (state == REPORTING || state == SENDING);
  wire fails = !refused && (damaged || waited[PATIENCE_W]);

  assign value = write_word[23:0];
  assign running = state == RUNNING;

  always @(posedge clk) begin
    if (listens || fetches[2]) word <= listens ? host_word : fetched;
    arrived <= listens ? host_valid : state == FETCHING && fetches[2];
    fetches <= state == FETCHING || state == READING ? {fetches[2:0], asks} : 4'd0;
    if (asks) fetch_at <= fetch_at + 1'b1;

    command <= obeys ? next : 8'd0;
    write_word <= result_valid ? result : word;
    writes <= {3'b000, copies || result_valid} << memory;
    skips <= result_valid && result_ends_pixel;
    if (command == TARGET) {memory, write_at} <= {value[23:22], value[COUNT_W-1:0]};
    else if (writes != 0) write_at <= write_at + (skips ? {{(COUNT_W - ADDRESS_W) {1'b0}}, target_step} : 1);
    if (command == TARGET_STEP) target_step <= value[ADDRESS_W-1:0];

    if (obeys) left <= word[COUNT_W-1:0];
    else if (copies || (state == READING && fetches[3])) {last_sent, left} <= {left == 0, left - 1'b1};
    if (obeys) copying <= next == COPY || (turns && next == RECEIVE);
    else if (copies && left == 0) copying <= 1'b0;

    start <= turns && next == RUN;
    receive <= turns && next == RECEIVE;
    was_running <= {was_running[1:0], running} & {3{running}};
    was_busy <= busy;
    waited <= state == FETCHING || running ? waited + 1'b1 : 0;

    if (sends) m_axis_tdata <= state == SENDING ? word[8*place+:8] : !refused ? GOOD : was_damaged ? DAMAGED : OVERDUE;
    m_axis_tvalid <= sends || (m_axis_tvalid && !m_axis_tready);
    if (sends) place <= state == SENDING ? place + 1'b1 : 2'd0;

    case (state)
      LOADING: if (loaded) {state, answering, copying} <= {REPORTING, 2'b00};
      FETCHING:
      if (turns && next == RUN) state <= RUNNING;
      else if (turns && next == RECEIVE) state <= RECEIVING;
      else if (turns && next == ANSWER) {state, answering} <= {REPORTING, 1'b1};
      RUNNING: if (was_running[2] && !was_busy) state <= FETCHING;
      RECEIVING: if (!copying) state <= FETCHING;
      REPORTING: begin
        fetch_at <= answering ? write_at[ADDRESS_W-1:0] : 0;
        if (sends) state <= refused ? STOPPED : answering ? READING : FETCHING;
      end
      READING: if (fetches[3]) state <= SENDING;
      SENDING:
      if (sends && &place) begin
        state <= last_sent ? FETCHING : READING;
        if (last_sent) fetch_at <= 0;
      end
      default: ;
    endcase

    if (fails) {state, refused, was_damaged} <= {REPORTING, 1'b1, damaged};
    if (rst) begin
      {state, waited} <= {LOADING, {(PATIENCE_W + 1) {1'b0}}};
      {memory, refused, arrived, copying, start, receive, m_axis_tvalid} <= 0;
    end
  end
endmodule

`default_nettype wire
