// Changes the width of a stream by a whole factor. The lowest part of a wide beat is the first narrow one.
//
// The narrow side runs at one beat a clock. Latency: two clocks to split, one after the last part to join.
// s_axis_tready depends on registers only, except that equal widths are wires.
`default_nettype none
// verilator lint_off TIMESCALEMOD

module sq_gearbox #(
    parameter integer IN_W  = 24,  // bits a beat in
    parameter integer OUT_W = 8    // bits a beat out: a multiple or a divisor of IN_W
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [ IN_W-1:0] s_axis_tdata,
    input  wire             s_axis_tvalid,
    output wire             s_axis_tready,
    output wire [OUT_W-1:0] m_axis_tdata,
    output wire             m_axis_tvalid,
    input  wire             m_axis_tready
);
  localparam integer PARTS = IN_W > OUT_W ? IN_W / OUT_W : OUT_W / IN_W;
  localparam integer LONGEST_LOOP = 4096;  // Some tools stop at 5,000 iterations.

  generate
    if (IN_W % OUT_W != 0 && OUT_W % IN_W != 0) begin : g_bad_ratio
      sq_error_OUT_W_must_be_a_multiple_or_divisor_of_IN_W error ();
    end else if (PARTS == 1) begin : g_wires
      wire unused = &{clk, rst};
      assign {m_axis_tdata, m_axis_tvalid, s_axis_tready} = {s_axis_tdata, s_axis_tvalid, m_axis_tready};
    end else begin : g_gears
      wire [$clog2(PARTS)-1:0] part;
      wire step, last_part;

      sq_counter #(.COUNT(PARTS)) parts (.clk(clk), .rst(rst), .ce(step), .value(part), .last(last_part));

      if (IN_W > OUT_W) begin : g_split
        reg [IN_W-1:0] held;
        reg holding;
        wire advance;
        wire [OUT_W-1:0] choices[0:PARTS-1];
        genvar first, p;
        for (first = 0; first < PARTS; first = first + LONGEST_LOOP) begin : g_parts
          for (p = first; p < PARTS && p < first + LONGEST_LOOP; p = p + 1) begin : g_part
            assign choices[p] = held[p*OUT_W+:OUT_W];
          end
        end
        assign step = holding && advance;
        assign s_axis_tready = !holding || (advance && last_part);

        always @(posedge clk) begin
          if (s_axis_tready) {holding, held} <= {s_axis_tvalid, s_axis_tdata};
          if (rst) holding <= 1'b0;
        end

        sq_register_slice #(.WIDTH(OUT_W)) slice (
            .clk(clk), .rst(rst),
            .s_axis_tdata(choices[part]), .s_axis_tvalid(holding), .s_axis_tready(advance),
            .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready)
        );
      end else begin : g_join
        reg [OUT_W-IN_W-1:0] earlier;
        reg [OUT_W-1:0] data;
        reg valid;
        wire [OUT_W-1:0] joined = {s_axis_tdata, earlier};
        wire unused = &part;
        assign step = s_axis_tvalid && s_axis_tready;
        assign s_axis_tready = !(valid && last_part);  // A wide beat still has PARTS - 1 clocks to leave.
        assign {m_axis_tdata, m_axis_tvalid} = {data, valid};

        always @(posedge clk) begin
          if (step) earlier <= joined[OUT_W-1:IN_W];
          if (!valid) data <= joined;
          valid <= valid ? !m_axis_tready : s_axis_tvalid && last_part;
          if (rst) valid <= 1'b0;
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
