// Whatever bytes the host sends, and so whatever program runs, the overlay keeps the stream rules and does not hang:
// while a byte is offered, one is taken or given within PATIENCE clocks. Its memories power up with any contents.
`default_nettype none

module sq_prove_overlay #(
    parameter integer PATIENCE = 48  // see sq_stream_rules
) (
    input wire clk
);
  localparam integer IN_W = 8, OUT_W = 8, VALUES = 1;
  localparam [7:0] GOOD = 8'hA5, DAMAGED = 8'hE1;

  `include "stream_ports.svh"

  (* anyseq *) wire [IN_W:0] anything;
  reg replied = 1'b0, refused = 1'b0;

  assign next = anything;
  assign owed = 1'b0;

  always @(posedge clk) begin
    replied <= !rst && (replied || gives);
    refused <= !rst && (refused || (gives && !replied && m_axis_tdata != GOOD));
  end

  always @*
    if (!rst) begin
      first_reply_is_a_status : assert (replied || !m_axis_tvalid || m_axis_tdata == GOOD || m_axis_tdata == DAMAGED);
      refusal_is_final : assert (!refused || (!m_axis_tvalid && s_axis_tready));

      program_is_refused : cover (refused);
      program_is_loaded : cover (replied && !refused);
    end
endmodule

`default_nettype wire
