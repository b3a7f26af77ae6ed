"""The limits of vendors' tools, on the library and on large designs; and designs beside other Verilog."""

import subprocess

import numpy as np
import onnx
import pytest

import squash
from squash_model import paths, rtl
from squash_model.fixed import PIXEL, Format
from squash_model.graph import Graph, Map, Window
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan import cnn3, plan
from squash_model.plan.operators.conv import ConstantConv
from squash_model.quantise import quantise
from squash_tb import tools
from squash_tb.dut import Dut
from squash_tb.frames import Datapath
from support.onnx_models import Net
from support.strict_front_end import examine

MODULES = [name for name in rtl.library() if not name.endswith(".vh")]


def check_portable(dut, folder):
    found = examine(dut, folder)
    assert found.errors == ""
    assert found.widest <= 1_000_000 and found.widest_in_a_table <= 65_536 and found.longest_loop <= 5_000
    assert found.with_initial <= {"sq_neuron"}  # which only clears its RAM
    assert found.system_calls <= {"$clog2", "$signed", "$unsigned"}
    return found


def dense(source, outputs, most=127):
    weights = np.random.default_rng(0).integers(-most, most + 1, (outputs, *source.shape))
    return Conv("dense", weights, Window(source.shape[:2]), np.zeros(source.channels, np.int64))


def test_the_front_end_sees_each_fault(tmp_path):
    text = """module faulty #(parameter N = 5001);
        sq_table #(.WIDTH(300), .DEPTH(300), .CONTENTS(0)) rom ();
        reg [1_000_000:0] wide;
        reg words[0:N];
        integer i;
        initial for (i = 0; i < N; i = i + 1) $readmemh("file", words);
        missing part ();
    endmodule"""
    found = examine(Dut("faulty", {}, rtl.sources("sq_table"), {"faulty.v": text}), tmp_path)
    assert (found.widest, found.widest_in_a_table, found.longest_loop) == (1_000_001, 90_000, 5_001)
    assert (
        found.with_initial == {"faulty"} and "$readmemh" in found.system_calls and "missing" in found.errors
    )


@pytest.mark.parametrize("module", MODULES)
def test_each_module(module, tmp_path):
    check_portable(Dut(module), tmp_path)


@pytest.mark.parametrize(
    "dut",
    [
        Dut("sq_tanh", {"IN_W": 24, "IN_FRAC": 18, "OUT_FRAC": 16}),
        Dut("sq_sigmoid", {"IN_W": 16, "IN_FRAC": 6, "OUT_FRAC": 16}),
        Dut("sq_neuron", {"INPUTS": 8000}),
        Dut("sq_gearbox", {"IN_W": 8192, "OUT_W": 1}),
        Dut("sq_window", {"COLUMNS": 8192}),
    ],
    ids=lambda dut: dut.module,
)
def test_modules_at_their_largest(dut, tmp_path):
    check_portable(dut, tmp_path)


def test_cifar10_at_a_pixel_a_clock(tmp_path):
    network = quantise(load_model(paths.EXAMPLES / "cifar10.onnx"), None).network
    assert check_portable(Datapath.of_plan(plan(network, 1024)).dut, tmp_path).widest > 100_000
    check_portable(Datapath.of_cnn3(cnn3.split(network)[0]).dut, tmp_path)


def test_a_schedule_of_several_pages(tmp_path):
    source = Map(1, 1, 6000, Format(1, False))
    dut = Datapath.of_block(ConstantConv(source, 6000, dense(source, 6), None, budget=1)).dut
    assert dut.parameters["PAGES"] > 1
    check_portable(dut, tmp_path)


def test_a_wide_folded_dense_layer(tmp_path):
    source, ramp = Map(1, 1, 64, PIXEL), np.arange(8200)
    scale = Requantise("scale", ramp + 1, ramp << 8, 24, 0, 255)
    network = Graph.chain(source, [dense(source, 8200), scale, dense(Map(1, 1, 8200, PIXEL), 10)])
    check_portable(Datapath.of_plan(plan(network, engines=("folded",))).dut, tmp_path)


def test_a_large_padded_mean(tmp_path):
    network = Graph.chain(
        Map(80, 80, 1, PIXEL), [Pool("mean", "average", Window((75, 75), (3, 3), (1, 1, 1, 1)))]
    )
    check_portable(Datapath.of_plan(plan(network)).dut, tmp_path)


def run(tool, *arguments, folder):
    done = subprocess.run(
        [tools.find(tool), *map(str, arguments)],
        cwd=folder,
        env=tools.environment("verilator"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and not done.stderr, done.stdout + done.stderr


@pytest.mark.parametrize("first", [True, False])
def test_lints_clean_beside_a_timescale(first, tmp_path):
    timed = tmp_path / "timed.v"
    timed.write_text("`timescale 1ns / 1ps\nmodule timed;\nendmodule\n")
    library = Dut("", sources=list(rtl.library().values())).stage(tmp_path)
    files = [timed, *library] if first else [*library, timed]
    run("verilator", "--lint-only", "--quiet", "-Wno-lint", "-Wno-MULTITOP", *files, folder=tmp_path)
    assert all("// verilator lint_off TIMESCALEMOD" in file.read_text() for file in library)


def test_three_designs_share_a_project(tmp_path):
    """Each has its own weights, in parameters and in a generated table."""
    tops, rng = ("squash_top", "left", "right"), np.random.default_rng(0)
    images = rng.integers(0, 256, (16, 1, 5, 5), np.uint8)
    for top in tops:
        net = Net(1, 1, 5, 5)
        net.add("Conv", rng.normal(0, 0.3, (4, 1, 2, 2)))
        net.add("Tanh")
        net.add("Flatten")
        net.add("Gemm", rng.normal(0, 0.3, (10, 64)), transB=1)
        onnx.save(net.proto(), tmp_path / "net.onnx")
        squash.compile(
            tmp_path / "net.onnx", tmp_path / top, images, scale=1 / 255, top=top, clocks_per_frame=700
        )
        assert list((tmp_path / top).glob("sq_generated_rom*.v"))
    names = [file.name for top in tops for file in (tmp_path / top).glob("*.v*")]
    assert len(names) == len(set(names))

    instances = "".join(f"  {top} u_{top} ();\n" for top in tops)
    text = f"`timescale 1ns / 1ps\n// verilator lint_off PINMISSING\nmodule project;\n{instances}endmodule\n"
    (tmp_path / "project.v").write_text(text)
    files = [f"{top}/{name}" for top in tops for name in (tmp_path / top / "files.f").read_text().split()]
    arguments = [*(f"-I{top}" for top in tops), *files, "project.v"]
    run(
        "verilator", "--lint-only", "-Wall", "--quiet", "--top-module", "project", *arguments, folder=tmp_path
    )
    run("iverilog", "-g2005", "-s", "project", *arguments, folder=tmp_path)
    script = f"read_verilog -defer {' '.join(arguments)}; hierarchy -check -top project"
    run("yosys", "-q", "-p", script, folder=tmp_path)
    assert squash.verify(tmp_path / "right", images[:2], simulator="icarus", max_error=float("inf"))["passed"]
