import pytest

from squash.synthesis import area, synthesise
from squash_model.errors import SquashError
from squash_model.rtl import Bits
from squash_model.targets import FAMILIES
from squash_tb.dut import Dut
from squash_tb.processes import Usage
from squash_tb.synthesis import counting, netlist

BLOCKS = """
module blocks #(parameter WORDS = 1024) (
    input wire clk, input wire [9:0] a, b, output reg [15:0] word, output wire [19:0] product
);
  reg [15:0] ram[0:WORDS-1];
  assign product = a * b;
  always @(posedge clk) if (b[9]) ram[a] <= product[15:0]; else word <= ram[a];
endmodule
"""


def verilog(text, parameters=None, **files):
    return Dut(text.split()[1], parameters or {}, (), {"top.v": text, **files})


def counted(tmp_path, family, *cells):
    (tmp_path / "netlist.blif").write_text("".join(f".subckt {cell}\n" for cell in cells))
    return counting.count(tmp_path / "netlist.blif", family, Usage(0, 0))


def test_xc7_counts_every_lut_site(tmp_path):
    cells = ["LUT6 O=a", "LUT6_2 O5=b O6=c", "INV O=d", "SRLC32E Q=e", "RAM64M DOA=f", "RAM32X1D SPO=g"]
    assert counted(tmp_path, "xc7", *cells, "FDRE Q=h", "MUXF7 O=i").luts == 1 + 1 + 1 + 1 + 4 + 2


@pytest.mark.parametrize(
    "selects, route_throughs",
    [
        ("lut other $false $false", 0),
        ("lut other register input", 2),
        ("lut lut other $true", 1),
        ("o5 lut other $false", 1),
    ],
)
def test_a_carry_input_without_a_lut_of_its_own_takes_one(tmp_path, selects, route_throughs):
    carry = "CARRY4 DI[0]=register " + " ".join(f"S[{bit}]={net}" for bit, net in enumerate(selects.split()))
    result = counted(tmp_path, "xc7", carry, "LUT2 O=lut", "LUT6_2 O5=o5 O6=other", "FDRE Q=register")
    assert result.luts == 2 + route_throughs


def test_ecp5_counts_the_luts_in_carry_cells_and_distributed_ram(tmp_path):
    assert counted(tmp_path, "ecp5", "LUT4", "CCU2C", "TRELLIS_DPR16X4").luts == 1 + 2 + 6


def test_an_unknown_cell_is_never_free(tmp_path):
    with pytest.raises(SquashError, match="URAM288"):
        counted(tmp_path, "xc7", "URAM288")


@pytest.mark.parametrize("family", FAMILIES)
def test_block_ram_and_dsps_are_inferred_on_request(family):
    result = area(verilog(BLOCKS), family, block_ram=True, dsp=True)
    assert (result.block_rams, result.dsps) == (FAMILIES[family].block_rams(1024, 16), 1)
    assert result.luts < 40 and result.seconds > 0 and result.megabytes > 10


def test_by_default_only_logic_is_used():
    result = area(verilog(BLOCKS, {"WORDS": 256}), "ecp5")
    assert (result.block_rams, result.dsps) == (0, 0)
    assert result.luts > 256 * 16 // 64 * 6


def test_parameters_may_be_negative_or_a_megabit_wide():
    text = """module wide #(parameter N = 1, parameter [1048575:0] TABLE = 0) (
        input wire clk, output reg [TABLE[1048575:1048568]+N-1:0] q
    );
      always @(posedge clk) q <= ~q;
    endmodule"""
    result = synthesise(verilog(text, {"N": -5, "TABLE": Bits(17 << 1048568, 1 << 20)}), "cyclonev")
    assert [(port.name, port.width) for port in result.ports] == [("clk", 1), ("q", 12)]


def test_kept_hierarchy_is_counted_once_for_each_instance():
    text = """module twice (input wire clk, input wire a, output wire y, z);
      flop first (clk, a, y), second (clk, a, z);
    endmodule
    (* keep_hierarchy *) module flop (input wire clk, d, output reg q);
      always @(posedge clk) q <= d;
    endmodule"""
    assert area(verilog(text), "cyclonev").flip_flops == 2


def test_the_cache_follows_included_and_data_files(tmp_path, monkeypatch):
    monkeypatch.setenv("SQUASH_CACHE", str(tmp_path))
    text = """module rom (input wire clk, input wire [1:0] at, output reg [3:0] q);
      `include "depth.vh"
      reg [3:0] words[0:DEPTH-1];
      initial $readmemh("words.hex", words);
      always @(posedge clk) q <= words[at];
    endmodule"""
    duts = [
        verilog(text, **{"depth.vh": "localparam DEPTH = 4;", "words.hex": words})
        for words in ("0 1 1 0", "1 2 4 8")
    ]
    assert [area(dut, "cyclonev").flip_flops for dut in duts] == [1, 4]
    monkeypatch.setattr(netlist.yosys, "run_yosys", None)
    assert [area(dut, "cyclonev").flip_flops for dut in duts] == [1, 4]


def test_an_illegal_parameter_is_named():
    with pytest.raises(SquashError, match="DEPTH_must_be_at_least_1"):
        area(Dut("sq_fifo", {"DEPTH": 0}), "cyclonev")


@pytest.mark.parametrize("body", ["assign y = a & lost;", "wire lost; assign y = a & lost;"])
def test_logic_that_yosys_would_drop_is_an_error_and_not_a_saving(body):
    with pytest.raises(SquashError, match="lost"):
        area(verilog(f"module broken (input wire a, output wire y); {body} endmodule"), "cyclonev")


def test_a_file_name_never_becomes_a_yosys_command():
    with pytest.raises(SquashError, match="cannot be given the name"):
        area(verilog(BLOCKS, **{"a; stat.v": ""}), "ice40")
