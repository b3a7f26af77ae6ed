// sq_repack with each byte's tkeep as a ninth bit. The last lane out holds `incomplete`.
`default_nettype none

module bench_repack #(
    parameter integer IN_BYTES  = 4,
    parameter integer OUT_BYTES = 3
) (
    input  wire clk, rst,
    input  wire [9*IN_BYTES-1:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    input  wire s_axis_tlast,
    output wire [9*OUT_BYTES+8:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready,
    output wire m_axis_tlast
);
  // verilator coverage_off
  wire [8*IN_BYTES-1:0] in_data;
  wire [IN_BYTES-1:0] in_keep;
  wire [8*OUT_BYTES-1:0] out_data;
  wire [OUT_BYTES-1:0] out_keep;
  wire incomplete;

  sq_repack #(.IN_BYTES(IN_BYTES), .OUT_BYTES(OUT_BYTES)) repack (
      .clk(clk), .rst(rst),
      .s_axis_tdata(in_data), .s_axis_tkeep(in_keep), .s_axis_tvalid(s_axis_tvalid),
      .s_axis_tready(s_axis_tready), .s_axis_tlast(s_axis_tlast),
      .m_axis_tdata(out_data), .m_axis_tkeep(out_keep), .m_axis_tvalid(m_axis_tvalid),
      .m_axis_tready(m_axis_tready), .m_axis_tlast(m_axis_tlast), .incomplete(incomplete)
  );

  genvar n;
  for (n = 0; n < IN_BYTES; n = n + 1) begin : g_in
    assign {in_keep[n], in_data[8*n+:8]} = s_axis_tdata[9*n+:9];
  end
  for (n = 0; n < OUT_BYTES; n = n + 1) begin : g_out
    assign m_axis_tdata[9*n+:9] = {out_keep[n], out_data[8*n+:8]};
  end
  assign m_axis_tdata[9*OUT_BYTES+:9] = {8'd0, incomplete};
  // verilator coverage_on
endmodule

`default_nettype wire
