// Cores that differ in their ports and their timing. Each is scored with --top.

// No name says anything, and the clock and the reset are used only one level down.
module nameless (input p, input q, input [7:0] u, input [1:0] k, output [6:0] w);
  wire [6:0] f;
  ramp r (k == 2 ? u : 8'd0, f);
  stage s (p, q, f, w);
endmodule

module stage (input c, input r, input [6:0] d, output reg [6:0] o);
  always @(posedge c or negedge r) if (~r) o <= 0; else o <= d;
endmodule

// The reset is active low, though its name does not say so, and it leaves the last stage working.
module misnamed (input Clock, input Reset, input [7:0] DataIn, output [6:0] DataOut);
  wire [6:0] f;
  reg [6:0] held;
  reg high;
  ramp r (DataIn, f);
  always @(posedge Clock) {high, held} <= {f[6], Reset ? f : 7'd0};
  assign DataOut = high ? 64 : held;
endmodule

module valid_only (input clk, input i_valid, input [7:0] i_x, output o_valid, output reg [6:0] o_y);
  wire [6:0] f;
  reg [6:0] first;
  reg [1:0] valid;  // with no reset
  ramp r (i_x, f);
  always @(posedge clk) {valid, first, o_y} <= {valid[0], i_valid, f, first};
  assign o_valid = valid[1];
endmodule

// It takes an input only every other clock.
module axis (
    input aclk, input aresetn,
    input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready, input s_axis_tlast,
    output reg [6:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready, output reg m_axis_tlast
);
  wire [6:0] f;
  ramp r (s_axis_tdata, f);
  assign s_axis_tready = !m_axis_tvalid;
  always @(posedge aclk)
    if (!aresetn) m_axis_tvalid <= 0;
    else if (s_axis_tready) {m_axis_tvalid, m_axis_tlast, m_axis_tdata} <= {s_axis_tvalid, s_axis_tlast, f};
    else if (m_axis_tready) m_axis_tvalid <= 0;
endmodule

// Its time depends on the input, which it does not store. done stays high until the next start.
module start_done (input clk, rst, start, input [7:0] x, output reg [6:0] y, output reg done, busy);
  wire [6:0] f;
  reg [2:0] left;
  ramp r (x, f);
  always @(posedge clk)
    if (rst) busy <= 0;
    else if (!busy && start) {busy, done, left} <= {2'b10, x[2:0]};
    else if (busy && left == 0) {busy, done, y} <= {2'b01, f};
    else left <= left - 1;
endmodule

// It has a pipeline's ports, but drops what comes while it works.
module dropping (input clk, rst, valid_in, input [7:0] x, output [6:0] y, output valid_out);
  wire busy;
  reg was_busy;
  start_done inner (clk, rst, valid_in, x, y, , busy);
  always @(posedge clk) was_busy <= busy;
  assign valid_out = was_busy && !busy;
endmodule

// The sign skips a stage.
module out_of_step (input clk, input [7:0] x, output reg [6:0] y);
  wire [6:0] f;
  reg [7:0] first;
  ramp r ({x[7], first[6:0]}, f);
  always @(posedge clk) {first, y} <= {x, f};
endmodule
