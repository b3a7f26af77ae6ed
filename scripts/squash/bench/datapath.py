"""The whole datapath on the benchmark weights: its area on xc7, and a cut-down one's Fmax on ECP5."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model import paths
from squash_model.graph import Graph
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.plan import cnn3, plan
from squash_model.quantise import quantise
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.options import Options

from ..progress import working
from ..synthesis import area, fmax
from . import WEIGHTS

CUT_DOWN = (1, 32, 4, 4)  # channels: layer 2 keeps all of its 800 inputs
DEVICE = "lfe5u-85f"


def network() -> Graph:
    """The shipped network's three layers, with the benchmark weights in place of its own."""
    head = cnn3.split(quantise(load_model(paths.EXAMPLES / "cifar10.onnx"), None).network)[0]
    with np.load(WEIGHTS) as weights:
        stages = [
            replace(stage, weights=weights[stage.name].transpose(0, 2, 3, 1).astype(np.int64))
            if isinstance(stage, Conv)
            else stage
            for stage in head.ops
        ]
    return Graph.chain(head.input, stages, head.output_scale)


def whole(name: str, head: Graph, datapath: Datapath) -> dict[str, Any]:
    """It is checked against the model before it counts."""
    codes, options = random_codes(np.random.default_rng(0), head.input, 6), Options()
    with working(f"Simulating and synthesising {name}"):
        result = datapath.run(codes, options)
        check_equal(name, evaluate(head, codes), result.codes, options)
        used = area(datapath.dut, "xc7")
    sizes = {"LUT sites": used.luts, "flip-flops": used.flip_flops, "36-kbit RAMs": used.block_rams}
    effort = {"Yosys, CPU s": round(used.seconds), "MB": round(used.megabytes)}
    return {"design": name, **sizes, "clocks a frame": result.clocks_per_frame, **effort}


def cut_down(head: Graph) -> dict[str, Any]:
    with working("Placing and routing the cut-down datapath"):
        dut = Datapath.of_cnn3(cnn3.narrowed(head, CUT_DOWN)).dut
        timing = fmax(dut, DEVICE, seeds=1, block_ram=True, dsp=True)
    return {"channels": str(CUT_DOWN), "device": DEVICE, "LUTs": timing.area.luts, "MHz": timing.mhz}


def run(out: Path) -> dict[str, Any]:
    head = network()
    designs = {
        "sq_cnn3": Datapath.of_cnn3(head),
        "planned for 1,024 clocks": Datapath.of_plan(plan(head, 1024)),
    }
    figures = {"area": [whole(name, head, each) for name, each in designs.items()], "fmax": [cut_down(head)]}
    for rows in figures.values():
        print(tabulate(rows, "keys", intfmt=","), end="\n\n")
    return figures
