// Steps round and round through a table of frames.
`default_nettype none

module sq_table_player #(
    parameter integer WIDTH  = 2,  // bits a beat
    parameter integer FRAMES = 2,  // frames in the table
    parameter integer BEATS  = 1,  // beats a frame
    parameter [WIDTH*FRAMES*BEATS-1:0] TABLE = 0  // the first beat lowest
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             step,
    output reg  [WIDTH-1:0] beat,
    output reg              frame_ends  // this step is a frame's last
);
  // One-hot, because the prover then ties each of the module's registers to a single bit.
  reg [FRAMES*BEATS-1:0] at = 1;

  always @(posedge clk)
    if (rst) at <= 1;
    else if (step) at <= at << 1 | at[FRAMES*BEATS-1];

  integer n;
  always @* begin
    {beat, frame_ends} = 0;
    for (n = 0; n < FRAMES * BEATS; n = n + 1) begin
      beat = beat | (TABLE[n*WIDTH+:WIDTH] & {WIDTH{at[n]}});
      if (n % BEATS == BEATS - 1) frame_ends = frame_ends | (at[n] && step);
    end
  end
endmodule

`default_nettype wire
