"""What `squash compile --device` makes of whole parts: clocks in simulation, area by Yosys, and Fmax.

Every simulation, synthesis and route is cached, so a run that is stopped goes on where it was.
SQUASH_ROWS=NAME,... keeps to those rows. All but the first two need SQUASH_SHARED.
"""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate

from squash_model import paths, targets
from squash_model.errors import SquashError
from squash_model.network.evaluate import evaluate
from squash_tb.cache import cached_folder
from squash_tb.cases.case import hard_frames
from squash_tb.checker import check_equal
from squash_tb.options import Options
from squash_tb.synthesis.counting import RESOURCES
from squash_tb.synthesis.netlist import area

from ..batches import measure_latency
from ..design import Design
from ..design.compiler import compile_model
from ..synthesis import place

_FRAMES = 8  # back to back


class Row(NamedTuple):
    model: str  # under SQUASH_SHARED's models/, or else the example
    device: str
    fastest: str = "rate"
    data: str | None = None  # of raw pixels, to calibrate it


ROWS = {
    "cifar10-xc7": Row("", "xc7a35t"),
    "cifar10-ecp5": Row("", "lfe5u-85f"),
    "mnist8-ice40": Row("mnist8.onnx", "up5k", data="mnist"),
    "resnet8-xc7": Row("mlperf/pretrainedResnet_quant.tflite", "xc7z020", "latency"),
    "keywords-xc7": Row("mlperf/kws_ref_model.tflite", "xc7z020", "latency"),
    "wake-words-xc7": Row("mlperf/vww_96_int8.tflite", "xc7z020", "latency"),
    "anomaly-xc7": Row("mlperf/ad01_int8.tflite", "xc7z020", "latency"),
    "keywords-ecp5": Row("mlperf/kws_ref_model.tflite", "lfe5u-85f", "latency"),
}


def run(out: Path) -> dict[str, Any]:
    usable = [name for name, row in ROWS.items() if not row.model or os.environ.get("SQUASH_SHARED")]
    names = os.environ["SQUASH_ROWS"].split(",") if os.environ.get("SQUASH_ROWS") else usable
    if unknown := [name for name in names if name not in usable]:
        raise SquashError(
            f"SQUASH_ROWS names {unknown[0]!r}, but the rows that can run are {', '.join(usable)}"
        )
    figures = {}
    for name in names:
        design = compiled(name, out)
        figures[name] = simulated(design) | synthesised(design) | routed(design)
        print(name, tabulate(figures[name].items(), floatfmt=",.1f"), "", sep="\n", flush=True)
    return figures


def compiled(name: str, out: Path) -> Design:
    row, shared = ROWS[name], Path(os.environ.get("SQUASH_SHARED", ""))
    model = shared / "models" / row.model if row.model else paths.EXAMPLES / "cifar10.onnx"
    calibration: dict[str, Any] = {"calibrate": shared / "data" / row.data, "scale": 1} if row.data else {}
    return compile_model(model, out / "devices" / name, device=row.device, fastest=row.fastest, **calibration)


def simulated(design: Design) -> dict[str, Any]:
    """Its rate and latency with no stalls, on frames whose every output must equal the model's."""

    def make(folder: Path, work: Path) -> None:
        network, options = design.quantised.network, Options()
        frames = hard_frames(network.input.format, network.input.shape, np.random.default_rng(0), _FRAMES)
        result = design.datapath.run(frames, options)
        check_equal(design.folder.name, evaluate(network, frames), result.codes, options)
        latency = measure_latency(design.datapath, frames[0], options)
        (folder / "clocks.json").write_text(json.dumps([result.clocks_per_frame, latency]))

    folder = cached_folder("clocks", [design.dut.digest, _FRAMES], make)
    clocks, latency = json.loads((folder / "clocks.json").read_text())
    return {
        "clocks a frame": clocks,
        "clocks a frame, planned": design.manifest["clocks_per_frame"],
        "latency": latency,
        "latency, estimated": design.manifest["latency_clocks"],
    }


def synthesised(design: Design) -> dict[str, Any]:
    part = targets.device(design.manifest["device"])
    used = asdict(area(design.dut, part.family.name, block_ram=True, dsp=True))
    estimate, figures = design.manifest["estimate"][part.family.name]["with_dsp"], {}
    for name, label in RESOURCES.items():
        figures[label], figures[f"{label}, estimated"] = used[name], estimate[name]
        figures[f"{label}, % of the part"] = 100 * used[name] / getattr(part, name)
    return figures


def routed(design: Design) -> dict[str, Any]:
    part = targets.device(design.manifest["device"])
    if not part.family.router:
        return {}
    mhz, clocks = place.fmax(design.dut, part, seeds=1, block_ram=True, dsp=True).mhz, simulated(design)
    return {
        "MHz": mhz,
        "frames a second": mhz * 1e6 / clocks["clocks a frame"],
        "latency, us": clocks["latency"] / mhz,
    }
