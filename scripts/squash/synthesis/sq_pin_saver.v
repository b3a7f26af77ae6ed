// Puts a module with any number of ports behind two pins, so that place and route measures the module.
//
// Every input comes straight from a register and every output goes straight to one. No input is constant and
// every output reaches serial_out, so nothing can be optimised away. It adds IN_BITS + 2 * OUT_BITS
// flip-flops and OUT_BITS LUTs, and no path of more than one LUT.
`default_nettype none

module sq_pin_saver #(
    parameter IN_BITS  = 8,  // the module's input bits, without its clock
    parameter OUT_BITS = 8   // the module's output bits
) (
    input  wire                clk,
    input  wire                serial_in,
    output wire                serial_out,
    output reg  [ IN_BITS-1:0] inputs,
    input  wire [OUT_BITS-1:0] outputs
);
  reg  [OUT_BITS-1:0] captured;
  reg  [OUT_BITS-1:0] signature;
  wire [   IN_BITS:0] inputs_shifted = {inputs, serial_in};
  wire [  OUT_BITS:0] signature_shifted = {signature, inputs_shifted[IN_BITS]};

  assign serial_out = signature_shifted[OUT_BITS];

  always @(posedge clk) begin
    inputs    <= inputs_shifted[IN_BITS-1:0];
    captured  <= outputs;
    signature <= signature_shifted[OUT_BITS-1:0] ^ captured;
  end
endmodule

`default_nettype wire
