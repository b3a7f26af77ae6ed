// Whatever bytes the host sends, the overlay keeps the stream rules and does not hang: while a byte is offered, one
// is taken or given within PATIENCE clocks.
//
// The loader and the sequencer are all that drives its ports. What they read from the memory and from the rest of the
// engine is free here, and so is the CRC's verdict. So this holds for any program, and for a pass that never ends.
`default_nettype none

module sq_overlay_crc #(
    parameter [31:0] SIGNATURE = 0
) (
    input wire clk, rst, valid,
    input wire [7:0] data,
    output wire good
);
  (* anyseq *) wire anything;
  assign good = anything;
endmodule

module sq_prove_overlay #(
    parameter integer COUNT_W    = 2,  // as for sq_overlay_sequencer
    parameter integer PATIENCE_W = 3,
    parameter integer PATIENCE   = 15  // see sq_stream_rules
) (
    input wire        clk,
    input wire [ 7:0] next,
    input wire [31:0] row,
    input wire [31:0] result,
    input wire        result_valid,
    input wire        busy
);
  localparam [7:0] GOOD = 8'hA5, DAMAGED = 8'hE1;

  wire [31:0] host_word;
  wire [23:0] value;
  wire [7:0] in_data, out_data;
  wire rst, in_valid, in_ready, out_valid, out_ready, host_valid, loaded, damaged, receive, refused, running;

  sq_free_source #(8) source (clk, next, rst, in_data, in_valid, in_ready, out_ready);
  sq_stream_rules #(8, PATIENCE) rules (clk, rst, in_valid, in_ready, out_data, out_valid, out_ready, 1'b0);
  sq_overlay_loader #(.COUNT_W(COUNT_W)) loader (
      .s_axis_tdata(in_data), .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .length(value[COUNT_W-1:0]),
      .word(host_word), .valid(host_valid), .*
  );
  sq_overlay_sequencer #(.ADDRESS_W(COUNT_W - 1), .COUNT_W(COUNT_W), .PATIENCE_W(PATIENCE_W)) sequencer (
      .m_axis_tdata(out_data), .m_axis_tvalid(out_valid), .m_axis_tready(out_ready),
      .result_valid(result_valid && running), .result_ends_pixel(1'b0),
      .fetch_at(), .command(), .start(), .writes(), .write_at(), .write_word(), .*
  );

  reg replied = 1'b0, turned_away = 1'b0;
  always @(posedge clk) begin
    replied <= !rst && (replied || (out_valid && out_ready));
    turned_away <= !rst && (turned_away || (out_valid && out_ready && !replied && out_data != GOOD));
  end

  always @*
    if (!rst) begin
      first_reply_is_a_status : assert (replied || !out_valid || out_data == GOOD || out_data == DAMAGED);
      refusal_is_final : assert (!turned_away || (!out_valid && in_ready));

      program_is_refused : cover (turned_away);
      frame_is_asked_for : cover (receive);
      pass_is_given_up : cover (refused && !turned_away && replied);
    end
endmodule

`default_nettype wire
