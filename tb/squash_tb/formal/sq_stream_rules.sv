// What every stream module promises: the AXI4-Stream rules on its output, and progress.
`default_nettype none

module sq_stream_rules #(
    parameter integer WIDTH    = 8,  // bits of an output beat
    parameter integer PATIENCE = 16  // the most clocks that may pass without a beat while one is due
) (
    input wire             clk,
    input wire             rst,
    input wire             in_valid,
    input wire             in_ready,
    input wire [WIDTH-1:0] out_beat,
    input wire             out_valid,
    input wire             out_ready,
    input wire             owed        // the input so far calls for more output
);
  reg stalled = 1'b0, was_reset = 1'b0, interrupted = 1'b0;
  reg [WIDTH-1:0] offered = 0;
  reg [$clog2(PATIENCE+2)-1:0] quiet = 0;

  always @(posedge clk) begin
    stalled   <= out_valid && !out_ready && !rst;
    offered   <= out_beat;
    was_reset <= rst;
    if (rst && stalled) interrupted <= 1'b1;
    // The sink may wait for valid before it raises ready, so only a stall of its making stops the count.
    if (rst || (in_valid && in_ready) || out_valid || !(in_valid || owed)) quiet <= 0;
    else quiet <= quiet + 1;
  end

  always @*
    if (!rst) begin
      valid_is_held : assert (!stalled || out_valid);
      data_is_held : assert (!stalled || out_beat == offered);
      reset_clears_valid : assert (!was_reset || !out_valid);
      makes_progress : assert (quiet <= PATIENCE);

      stalled_beat_is_taken : cover (stalled && out_ready);
      source_is_held_back : cover (in_valid && !in_ready);
      output_follows_a_reset_in_flight : cover (interrupted && out_valid);
    end
endmodule

`default_nettype wire
