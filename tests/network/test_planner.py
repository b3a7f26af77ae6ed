from dataclasses import replace

import numpy as np
import onnx
import pytest

import squash
from squash.synthesis import area
from squash_model import paths, targets
from squash_model.errors import SquashError
from squash_model.fixed import PIXEL
from squash_model.graph import Graph, Map, Window
from squash_model.network.random import random_network
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.plan import Fabric, cnn3, fit_device, plan
from squash_model.plan.operators.conv import FoldedConv
from squash_model.quantise import quantise
from squash_tb.frames import Datapath
from support.onnx_models import Net


def example(name):
    return quantise(load_model(paths.EXAMPLES / f"{name}.onnx"), None).network


def engines(design):
    return [block.role.split()[0] for block in design.blocks if block.module.startswith("sq_conv")]


def test_engines_match_each_layers_rate():
    network = example("cifar10")
    assert engines(plan(network, 1024)) == ["parallel", "serial", "serial", "packed"]
    assert set(engines(plan(network))) <= {"folded", "packed"}


def test_more_clocks_buy_less_logic():
    network, fabric = example("cifar10"), Fabric(targets.DEFAULT_FAMILY, dsp=False)
    designs = {clocks: plan(network, clocks) for clocks in (1024, 8192, 100_000, 2_000_000)}
    assert all(design.clocks_per_frame <= clocks for clocks, design in designs.items())
    luts = [design.cost(fabric).luts for design in designs.values()]
    assert luts == sorted(luts, reverse=True) and luts[0] > 10 * luts[-1]


@pytest.mark.parametrize("name", ["up5k", "lfe5u-25f", "xc7a35t"])
def test_a_device_plan_stays_within_the_device(name):
    part = targets.device(name)
    cost = fit_device(
        random_network(np.random.default_rng(3), layers=3, max_size=24, max_channels=16), part
    ).cost(Fabric(part.family))
    assert cost.luts < part.luts and cost.block_rams <= part.block_rams and cost.dsps <= part.dsps


def test_a_plan_for_latency_has_less():
    network, part = example("lenet5"), targets.device("xc7z020")
    for_rate, for_latency = (fit_device(network, part, fastest=goal) for goal in ("rate", "latency"))
    assert for_latency.latency < 0.7 * for_rate.latency
    cost = for_latency.cost(Fabric(part.family))
    assert cost.luts <= part.family.usable * part.luts and cost.dsps <= part.dsps


def test_the_report_draws_area_against_clocks(tmp_path):
    design = squash.compile(paths.EXAMPLES / "cifar10.onnx", tmp_path / "design", device="lfe5u-25f")
    curve = design.manifest["curve"]
    chosen = [point["chosen"] for point in curve].index(True)
    assert curve[chosen]["clocks"] == design.manifest["clocks_per_frame"]
    assert curve[chosen]["luts"] == design.manifest["estimate"]["ecp5"]["with_dsp"]["luts"]
    assert curve[chosen - 1]["share"] > 1 >= curve[chosen]["share"]
    assert "A faster design runs out of block RAMs." in (design.folder / "report.md").read_text()
    with pytest.raises(SquashError, match="with --device it may be latency"):
        squash.compile(paths.EXAMPLES / "cifar10.onnx", tmp_path / "design", fastest="latency")


def test_a_large_serial_engine_gives_way_where_it_would_not_route():
    network, part = example("cifar10"), targets.device("85f")
    assert engines(fit_device(network, part))[:3] == ["serial", "packed", "packed"]
    assert engines(fit_device(network, targets.device("xc7a200t")))[1] == "serial"
    serial = [block for block in plan(network, 4096).blocks if block.role == "serial"]
    assert [block.cost(Fabric(part.family)).wiring > part.luts / 2 for block in serial[:2]] == [False, True]


def test_a_shallow_table_of_weights_can_go_into_block_ram():
    weights = np.random.default_rng(0).integers(-8, 8, (2, 5, 5, 4))
    conv = Conv("conv", weights, Window((5, 5)), np.zeros(4, np.int64))
    in_luts = FoldedConv(Map(5, 5, 4, PIXEL), 4, conv, 0, 2, 4, 10)
    rams = []
    for block in (in_luts, replace(in_luts, weights_in_blocks=True)):
        rams.append(area(Datapath.of_block(block).dut, "ecp5", block_ram=True).block_rams)
        assert block.cost(Fabric(targets.family("ecp5"))).block_rams == rams[-1]
    assert rams[1] == rams[0] + 1


@pytest.mark.parametrize(
    ("kind", "window", "most"),
    [("average", Window((480, 640)), 2000), ("max", Window((1, 31)), 1200)],
)
def test_a_large_pool_takes_little_logic(kind, window, most):
    design = plan(Graph.chain(Map(480, 640, 8, PIXEL), [Pool("pool", kind, window)]), 480 * 640)
    measured = area(Datapath.of_plan(design).dut, "ecp5", block_ram=True).luts
    assert measured < most
    assert design.cost(Fabric(targets.family("ecp5"), dsp=False)).luts == pytest.approx(measured, rel=0.3)


def test_a_map_past_the_size_limit():
    with pytest.raises(SquashError, match="9,000 rows or columns in a map, and the limit is 8,192"):
        plan(Graph.chain(Map(2, 9000, 1, PIXEL), (Pool("pool", "max", Window((2, 2))),)))


def test_a_model_past_the_limit_is_refused_before_its_images_are_read(tmp_path):
    onnx.save(Net(1, 1, 3000, 3000).add("Conv", np.ones((2, 1, 3, 3))).proto(), tmp_path / "large.onnx")
    with pytest.raises(SquashError, match="9,000,000 pixels in a map"):
        squash.compile(tmp_path / "large.onnx", tmp_path / "design", tmp_path / "absent.npy")


def test_what_does_not_fit_says_what_would():
    with pytest.raises(SquashError, match=r"does not fit hx1k.*block RAMs.*--device \S+ would fit"):
        fit_device(example("cifar10"), targets.device("hx1k"))
    with pytest.raises(SquashError, match=r"--clocks-per-frame (\d+) would fit") as caught:
        fit_device(example("cifar10"), targets.device("lfe5u-25f"), 1024)
    clocks = int(str(caught.value).split("--clocks-per-frame ")[1].split()[0])
    assert fit_device(example("cifar10"), targets.device("lfe5u-25f"), clocks).clocks_per_frame <= clocks


@pytest.mark.parametrize(
    ("family", "dsp"), [("ice40", True), ("ecp5", True), ("xc7", False), ("cyclonev", False)]
)
def test_the_estimate_is_within_a_fifth_of_synthesis(family, dsp):
    design = plan(cnn3.narrowed(cnn3.split(example("cifar10"))[0], (3, 8, 8, 8)), 160_000)
    measured = area(Datapath.of_plan(design).dut, family, block_ram=True, dsp=dsp)
    assert design.cost(Fabric(targets.family(family), dsp)).luts == pytest.approx(measured.luts, rel=0.2)
