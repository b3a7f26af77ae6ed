// Times sq_baud and sq_power_on. A beat n resets both, and gives {the clock of tick n, the clocks of reset}.
`default_nettype none

module bench_timers #(
    parameter integer BIT_TIME = 256,
    parameter integer WAIT_W   = 2
) (
    input  wire clk, rst,
    input  wire [3:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [15:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready
);
  // verilator coverage_off
  reg [3:0] ticks_left;
  reg [7:0] clocks, held;
  reg running, done;
  wire tick, in_reset, same_clk, pll_locked;
  wire starts = s_axis_tvalid && s_axis_tready;

  sq_pll pll (.oscillator(starts), .clk(same_clk), .locked(pll_locked));
  sq_baud #(.BIT_TIME(BIT_TIME)) baud (.clk(clk), .rst(same_clk), .tick(tick));
  sq_power_on #(.WAIT_W(WAIT_W)) power_on (.clk(clk), .locked(pll_locked && !starts), .rst(in_reset));

  assign s_axis_tready = !running && !done;
  assign {m_axis_tdata, m_axis_tvalid} = {clocks, held, done};

  always @(posedge clk) begin
    if (running) begin
      clocks <= clocks + 8'd1;
      if (clocks > 1 && in_reset) held <= clocks;
      if (tick) ticks_left <= ticks_left - 4'd1;
      if (tick && ticks_left == 0) {running, done} <= 2'b01;
    end
    if (starts) {running, ticks_left, clocks, held} <= {1'b1, s_axis_tdata, 16'd0};
    if (m_axis_tvalid && m_axis_tready) done <= 1'b0;
    if (rst) {running, done} <= 2'b00;
  end
  // verilator coverage_on
endmodule

`default_nettype wire
