"""The tanh paper's Figure 3: Cyclone V logic for each 5x5 kernel, by layer, bit width and activation."""

from itertools import product
from math import ceil, log2
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from squash_model.files import replacing
from squash_model.fixed import Format
from squash_tb.parallel import run_all
from squash_tb.units import Unit

from ..synthesis import area
from . import WEIGHTS
from .engine_peers import plain
from .engines import RATES, checked_area

BITS = (4, 6, 8)
GROWING, TANH, RESCALED = CASES = ("ReLU, growing", "tanh", "ReLU, rescaled")
SAMPLED_KERNELS = 2


class _Kernel(NamedTuple):
    weights: tuple[int, ...]
    codes: Format


def sum_width(input_bits: int, weight_bits: int, products: int) -> int:
    """The paper's equation 1."""
    return input_bits + weight_bits + ceil(log2(products + 1))


def input_formats(case: str, bits: int, products: list[int]) -> list[Format]:
    """What enters each layer, given how many products each layer sums. Pixels have `bits` bits."""
    formats = [Format(bits, False)]
    for count in products[:-1]:
        grown = sum_width(formats[-1].width, bits, count) - 1  # equation 2
        formats.append(Format(grown if case == GROWING else bits, signed=case == TANH))
    return formats


def run(out: Path) -> dict[str, Any]:
    with np.load(WEIGHTS) as file:
        layers = {name: file[name].astype(np.int64) for name in RATES}
    products = [weights[0].size for weights in layers.values()]
    points = {
        (bits, case, name): [_Kernel(kernel, codes) for kernel in _sample(layers[name], bits)]
        for bits, case in product(BITS, CASES)
        for name, codes in zip(layers, input_formats(case, bits, products), strict=True)
    }
    kernels = list(dict.fromkeys(kernel for sample in points.values() for kernel in sample))
    luts = dict(zip(kernels, run_all(_measure, kernels, progress="kernels"), strict=True))
    rows = []
    for (bits, case, name), sample in points.items():
        input_bits, filters = sample[0].codes.width, layers[name]
        activation = _activation(case, bits, sum_width(input_bits, bits, filters[0].size))
        each = np.mean([luts[kernel] for kernel in sample]) + activation / filters.shape[1]
        row = {"bits": bits, "activation": case, "layer": name, "input bits": input_bits}
        rows.append(row | {"ALUTs an activation": activation, "ALUTs a kernel": round(float(each))})
    _draw(rows, out / "kernel_logic.png")
    print(tabulate(rows, headers="keys", intfmt=","))
    print(
        f"A kernel is the mean of {SAMPLED_KERNELS} sampled ones, plus its share of its output's activation."
    )
    print("These are estimates from that sample. Everything is combinational, so there are no flip-flops.")
    print(f"Picture: {out / 'kernel_logic.png'}")
    return {"kernels": rows, "sampled kernels": SAMPLED_KERNELS}


def _activation(case: str, bits: int, width: int) -> int:
    """ALUTs to bring a sum back to `bits` bits. Rescaling is a shift and a clip. A growing ReLU goes free."""
    if case == GROWING:
        return 0
    function, out_frac = ("shift_tanh", bits - 1) if case == TANH else ("relu", bits)
    return area(Unit(function, width, 2 * bits - 2, out_frac, pipeline=0).bare(), "cyclonev").luts


def _sample(weights: np.ndarray, bits: int) -> list[tuple[int, ...]]:
    """Kernels from evenly spaced ranks of size. Bits beyond the trained four are seeded noise."""
    kernels = weights.reshape(-1, weights[0, 0].size)
    ranks = (np.arange(SAMPLED_KERNELS) + 0.5) * len(kernels) / SAMPLED_KERNELS
    chosen = kernels[np.argsort(np.abs(kernels).sum(1), kind="stable")[ranks.astype(int)]]
    finer = (chosen + np.random.default_rng(0).uniform(-0.5, 0.5, chosen.shape)) * (1 << bits - 4)
    return [tuple(kernel) for kernel in finer.round().astype(int).tolist()]


def _measure(kernel: _Kernel) -> int:
    return checked_area(plain(np.array([kernel.weights]), kernel.codes), "cyclonev").luts


def _draw(rows: list[dict[str, Any]], picture: Path) -> None:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for bits, panel in zip(BITS, figure.subplots(1, len(BITS), sharey=True), strict=True):
        for place, case in enumerate(CASES):
            heights = [
                row["ALUTs a kernel"] for row in rows if (row["bits"], row["activation"]) == (bits, case)
            ]
            bars = panel.bar(np.arange(len(RATES)) + 0.28 * (place - 1), heights, 0.28, label=case)
            panel.bar_label(bars, fontsize=7)
        panel.set(title=f"{bits} bits", xticks=range(len(RATES)), xticklabels=list(RATES))
    figure.axes[0].set_ylabel("Cyclone V ALUTs for each 5x5 kernel")
    figure.axes[0].legend()
    with replacing(picture) as draft:
        figure.savefig(draft, format="png", dpi=100)
