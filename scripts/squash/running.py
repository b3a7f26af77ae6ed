"""`squash run`: inputs through a compiled design's model, its RTL or a board."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from squash_model.images import Images, ImageSource
from squash_model.network.evaluate import evaluate
from squash_tb.options import SIMULATORS, Options

from . import batches
from .boards.engine import BOARD, check_engine, on_board
from .design import Design
from .inputs import open_for, saturated_values, saturation_note

ENGINES = ("model", *SIMULATORS, BOARD)


def outputs(
    design: Design,
    images: Images,
    engine: str,
    cluster: str | None = None,
    board: str | None = None,
    port: str | None = None,
) -> Iterator[np.ndarray]:
    """Float outputs in the model's output layout, a batch at a time."""
    check_engine(engine, ENGINES, board, port)
    quantised = design.quantised
    if saturated := saturated_values(design, images):
        print(saturation_note(saturated, images), file=sys.stderr)
    if engine == "model":
        pixels = images.batches(batches.batch_size(quantised.network.input, quantised.network.maps[-1]))
        codes = (evaluate(quantised.network, quantised.encode(batch)) for batch in pixels)
    elif board and port:
        codes = (batch.codes for batch in on_board(design, images, board, port))
    else:
        runs = batches.simulate(design.datapath, images, quantised.encode, Options(engine), cluster=cluster)
        codes = (batch.codes for batch in runs)
    return map(quantised.decode, codes)


def run(
    design: Design | Path | str,
    images: ImageSource,
    engine: str = "model",
    *,
    fit: str = "resize",
    cluster: str | None = None,
    board: str | None = None,
    port: str | None = None,
) -> np.ndarray:
    """The design's float outputs, in the model's output layout. Every engine gives the same bits."""
    design = design if isinstance(design, Design) else Design.open(design)
    return np.concatenate(list(outputs(design, open_for(design, images, fit), engine, cluster, board, port)))
