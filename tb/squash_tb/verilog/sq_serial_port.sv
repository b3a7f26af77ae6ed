// A board with a serial adapter on its pins. The adapter is written apart from the RTL's UART, as a second opinion.
//
// It reads bursts from the pipe +from_host: two bytes of length, then the bytes. What the board sends goes to the
// pipe +to_host in hex. When the line has been quiet for +quiet clocks, time stops until the next burst.
`default_nettype none

module sq_serial_port ();
  // verilator coverage_off
  reg start  /* verilator public_flat_rw */ = 1'b0;
  reg done  /* verilator public_flat_rd */ = 1'b0;
  reg clk = 1'b0, rx = 1'b1;
  wire tx;

  sq_board_top board (.oscillator(clk), .rx(rx), .tx(tx));

  always @(posedge clk or negedge clk or posedge start) if (start && !done) clk <= ~clk;

  string path;
  integer from_host, to_host, quiet_clocks, bit_time;  // Times are in 64ths of a clock.
  integer left = 0, quiet = 0, sending = -1, hearing = -1;
  reg [9:0] sent;
  reg [7:0] heard;
  reg was_high = 1'b0;

  initial begin
    if ($value$plusargs("from_host=%s", path)) from_host = $fopen(path, "rb");
    if ($value$plusargs("to_host=%s", path)) to_host = $fopen(path, "w");
    if (!$value$plusargs("quiet=%d", quiet_clocks) || !$value$plusargs("bit_time=%d", bit_time))
      $fatal(1, "the port needs +quiet and +bit_time");
  end

  always @(posedge clk) begin
    quiet = sending < 0 && hearing < 0 ? quiet + 1 : 0;
    if (quiet == bit_time / 2) $fflush(to_host);
    if (quiet > quiet_clocks) begin
      $fflush(to_host);
      left = $fgetc(from_host);
      if (left < 0) done <= 1'b1;
      else left = 256 * left + $fgetc(from_host);
    end

    if (sending >= 0) sending = sending + 64;
    if (left > 0 && (sending < 0 || sending >= 10 * bit_time)) begin
      sent = {1'b1, 8'($fgetc(from_host)), 1'b0};
      sending = sending < 0 ? 0 : sending - 10 * bit_time;
      left = left - 1;
    end else if (sending >= 10 * bit_time) sending = -1;
    rx <= sending < 0 ? 1'b1 : sent[sending/bit_time];

    if (hearing >= 0) begin
      hearing = hearing + 64;
      if (hearing % bit_time >= bit_time / 2 - 32 && hearing % bit_time < bit_time / 2 + 32) begin
        if (hearing / bit_time < 9) heard = {tx, heard[7:1]};
        else begin
          if (tx) $fwrite(to_host, "%02x", heard);
          hearing = -1;
        end
      end
    end else if (was_high && !tx) hearing = 0;
    was_high = tx;
  end
  // verilator coverage_on
endmodule

`default_nettype wire
