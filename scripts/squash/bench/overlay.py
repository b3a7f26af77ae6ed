"""MLPerf Tiny's models on the overlay: clocks in simulation, over the clock of each board's routed bitstream.

The link's time is left out. These are not MLPerf submissions, and no real board was tried.
It needs SQUASH_SHARED.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes
from squash_model.targets import boards
from squash_tb.checker import check_equal
from squash_tb.options import Options
from squash_tb.overlay import OverlayDatapath

from ..boards import route
from ..boards.overlay import overlay_core
from ..design import compile_model

# Each file, and a Cortex-M7's published time in ms: the STM32H7A3's, from MLCommons' closed division.
MODELS = {
    "keyword spotting": ("kws_ref_model", 14.7),
    "ResNet-8": ("pretrainedResnet_quant", 45.8),
    "visual wake words": ("vww_96_int8", 43.8),
    "anomaly detection": ("ad01_int8", 1.08),
    "streaming wake word": ("str_ww_ref_model", None),
}
BOARDS = {"icebreaker": ("keyword spotting", "ResNet-8", "streaming wake word"), "ulx3s": tuple(MODELS)}


def run(out: Path) -> dict[str, Any]:
    if not os.environ.get("SQUASH_SHARED"):
        print("Skipped: set SQUASH_SHARED to the folder with models/mlperf/")
        return {}
    rows, bitstreams = [], {}
    for name, models in BOARDS.items():
        board = boards.board(name)
        routed = route(overlay_core(board), board)
        bitstreams[name] = {"clock_mhz": routed.clock_mhz, "fmax_mhz": routed.fmax_mhz, "sites": routed.used}
        for model in models:
            file, published = MODELS[model]
            clocks = _clocks(Path(os.environ["SQUASH_SHARED"], "models/mlperf", f"{file}.tflite"), name, out)
            ms = clocks / routed.clock_mhz / 1000
            row = {"board": name, "model": model, "clocks": clocks, "MHz": routed.clock_mhz, "ms": ms}
            rows.append(
                row | {"M7's ms, published": published, "times as fast": published and published / ms}
            )
    print(tabulate(rows, "keys", "github", floatfmt=".4g", intfmt=",", missingval="-"))
    return {"rows": rows, "bitstreams": bitstreams}


def _clocks(model: Path, board: str, out: Path) -> int:
    """On a frame of noise, whose outputs must equal the model's. The clocks do not depend on the data."""
    design = compile_model(model, out / "overlay" / f"{model.stem}-{board}", overlay=board)
    network, datapath, options = design.quantised.network, design.datapath, Options()
    assert isinstance(datapath, OverlayDatapath)
    frames = random_codes(np.random.default_rng(0), network.input, 1)
    clocks, codes = datapath.working_clocks(frames[0], options)
    check_equal(design.folder.name, evaluate(network, frames), codes[None], options)
    return clocks
