"""The constant-weight engines' area beside their peers', on the benchmark weights and on others."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model import paths
from squash_model.engine import dot_engine
from squash_model.fixed import Format
from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.quantise import quantise
from squash_tb.engines import DotProduct
from squash_tb.options import Options
from squash_tb.parallel import run_all

from ..synthesis import Area, area
from . import WEIGHTS
from .engine_peers import digit_format, folded, plain
from .engine_peers.alkaid_core import alkaid, solve

Row = dict[str, Any]

# Input bits and clocks a result, at 1,024 clocks a frame.
RATES = {"conv1": (8, 1), "conv2": (4, 4), "conv3": (4, 16)}
_SAMPLED_OUTPUTS = 2  # of a peer that is too slow to synthesise whole
_PLAIN_INPUTS = 120  # likewise: Yosys makes one vast cell of a plain sum
_FOLDED_MULTIPLIERS = 50  # likewise, for each output
_COUNTS = ("LUTs", "flip-flops")


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    weights: np.ndarray  # [outputs, inputs]
    codes: Format
    clocks: int

    @property
    def sample(self) -> Layer:
        """The outputs whose weights are nearest to the mean size."""
        sizes = np.abs(self.weights).sum(1)
        typical = np.argsort(np.abs(sizes - sizes.mean()), kind="stable")[:_SAMPLED_OUTPUTS]
        return replace(self, weights=self.weights[typical])


def benchmark_layers() -> list[Layer]:
    with np.load(WEIGHTS) as file:
        kernels = {name: file[name].transpose(0, 2, 3, 1).astype(np.int64) for name in RATES}
    return [
        Layer(name, kernels[name].reshape(len(kernels[name]), -1), Format(bits, False), clocks)
        for name, (bits, clocks) in RATES.items()
    ]


def run(out: Path) -> dict[str, Any]:
    figures = {"beside alkaid": _printed("beside alkaid", beside_alkaid())}
    figures["benchmark"] = _printed("benchmark", benchmark())
    totals: dict[str, Row] = {}
    for row in figures["benchmark"]:
        total = totals.setdefault(row["design"], {"design": row["design"], "LUTs": 0, "flip-flops": 0})
        total |= {name: total[name] + row[name] for name in _COUNTS}
        total["extrapolated"] = total.get("extrapolated", False) or row["extrapolated"]
    figures["three layers together"] = _printed("three layers together", list(totals.values()))
    print(f"~ is extrapolated from {_SAMPLED_OUTPUTS} outputs of a layer, and rounded to two digits.")
    return figures


def _printed(title: str, rows: list[Row]) -> list[Row]:
    print(f"{title}\n{tabulate(map(shown, rows), headers='keys', stralign='right')}\n", flush=True)
    return rows


def shown(row: Row) -> Row:
    """A row for print, with its counts marked and rounded if they are extrapolated."""
    cells = {name: f"{value:,}" if isinstance(value, int) else value for name, value in row.items()}
    if row.get("extrapolated"):
        cells |= {name: f"~{round(row[name], 2 - len(str(row[name]))):,}" for name in _COUNTS if row[name]}
    cells.pop("extrapolated", None)
    return cells


def benchmark() -> list[Row]:
    """xc7 LUT sites of each design on each layer. No design uses a block RAM or a DSP block."""
    jobs = [(design, layer) for design in DESIGNS for layer in benchmark_layers()]
    results = run_all(_measure, jobs, progress="benchmark")
    return [{"design": d, "layer": layer.name, **row} for (d, layer), row in zip(jobs, results, strict=True)]


def beside_alkaid() -> list[Row]:
    """The portable engine and alkaid on whole layers, at the same rate."""
    return list(run_all(compare, comparisons(), progress="beside alkaid"))


def checked_area(design: DotProduct, family: str = "xc7") -> Area:
    options = Options("icarus")
    design.check(design.vectors(3, options.seed, extremes=1), options)
    return area(design.dut, family)


def _row(measured: Area, method: str, scale: float = 1, copies: float = 1) -> Row:
    return {
        "LUTs": round(measured.luts * scale),
        "flip-flops": round(measured.flip_flops * copies),
        "extrapolated": copies != 1,
        "method": method,
    }


def _squash(layer: Layer, leaves: str) -> Row:
    measured = checked_area(DotProduct.engine(layer.weights, layer.codes, layer.clocks, leaves))
    return _row(measured, f"whole, in {measured.seconds:.0f} s and {measured.megabytes:.0f} MB")


def _alkaid(layer: Layer, serial: bool) -> Row:
    """Its sharing needs the whole layer, so a sample only says how synthesis relates to its own estimate."""
    if layer.clocks == 1:
        return _row(_whole_alkaid(layer, "xc7"), "whole, and pipelined")
    digit = digit_format(layer.codes, serial)
    own = solve(layer.weights, digit).cost
    sample = layer.sample.weights
    measured = checked_area(alkaid(sample, layer.codes, serial))
    method = f"its estimate of {own:,.0f}, scaled as for {len(sample)} outputs"
    return _row(measured, method, own / solve(sample, digit).cost, len(layer.weights) / len(sample))


def _folded(layer: Layer) -> Row:
    if layer.clocks == 1:
        return _plain(layer)
    sample = _thinned(layer, _FOLDED_MULTIPLIERS * layer.clocks)
    return _scaled(checked_area(folded(sample, layer.codes, layer.clocks)), sample, layer)


def _plain(layer: Layer) -> Row:
    sample = _thinned(layer, _PLAIN_INPUTS)
    return _scaled(checked_area(plain(sample, layer.codes)), sample, layer)


def _thinned(layer: Layer, most: int) -> np.ndarray:
    """The sampled outputs' weights, on at most this many evenly spaced inputs."""
    return layer.sample.weights[:, :: -(-layer.weights.shape[1] // most)]


def _scaled(measured: Area, sample: np.ndarray, layer: Layer) -> Row:
    copies = layer.weights.size / sample.size
    return _row(measured, "from {} outputs of {} inputs".format(*sample.shape), copies, copies)


DESIGNS: dict[str, Callable[[Layer], Row]] = {
    "squash, portable": partial(_squash, leaves="portable"),
    "squash, xc7 leaves": partial(_squash, leaves="xc7"),
    "alkaid": partial(_alkaid, serial=False),
    "alkaid, bit-serial": partial(_alkaid, serial=True),
    "folded LUT multipliers": _folded,
    "x * weight": _plain,
}


def _measure(job: tuple[str, Layer]) -> Row:
    return DESIGNS[job[0]](job[1])


def _convolutions(model: Path, calibration: list[np.ndarray] | None = None) -> Iterator[Layer]:
    """A network's layers at one clock a result. Their inputs are unsigned, as the peers need."""
    network = quantise(load_model(model), calibration).network
    convs = [
        (op, source) for op, source in zip(network.ops, network.maps, strict=False) if isinstance(op, Conv)
    ]
    for number, (conv, source) in enumerate(convs, 1):
        weights = conv.weights.reshape(len(conv.weights), -1).astype(np.int64)
        yield Layer(f"{model.stem} layer {number}", weights, Format(source.format.width, False), 1)


def _random_layer(bits: int) -> Layer:
    largest = (1 << bits - 1) - 1
    normal = np.random.default_rng(bits).normal(0, largest / 3, (8, 27))
    weights = normal.round().clip(-largest, largest).astype(np.int64)
    return Layer(f"random, {bits} bits", weights, Format(bits, False), 1)


def comparisons() -> list[tuple[Layer, str]]:
    """Layers, and the family for each. The jet tagger's need SQUASH_SHARED."""
    first, second, *_ = _convolutions(paths.EXAMPLES / "lenet5.onnx")
    small = [first, _random_layer(6), _random_layer(8)]
    large = [second, benchmark_layers()[0]]
    if shared := os.environ.get("SQUASH_SHARED"):
        features = np.random.default_rng(0).normal(size=(200, 1, 1, 16)).astype(np.float32)
        large += _convolutions(Path(shared, "models", "qonnx", "jet_tagger.onnx"), [features])
    serial = replace(second, clocks=4)
    return [(layer, "xc7") for layer in (*small, *large, serial)] + [(layer, "ice40") for layer in small]


def _whole_alkaid(layer: Layer, family: str) -> Area:
    """At one clock a result, with as many stages of registers as squash has. Otherwise bit-serial.

    The shift registers that Yosys makes of its delays are not counted against it.
    """
    serial = layer.clocks > 1
    stages = 0 if serial else dot_engine(layer.weights, layer.codes, 1, target=family).latency
    fused = family == "xc7" and not serial  # At one clock this picks its smaller form.
    used = checked_area(alkaid(layer.weights, layer.codes, serial, stages, fused), family)
    return replace(used, luts=used.luts - sum(n for kind, n in used.cells.items() if kind.startswith("SRL")))


def compare(job: tuple[Layer, str]) -> Row:
    layer, family = job
    ours = checked_area(
        DotProduct.engine(layer.weights, layer.codes, layer.clocks, "portable", family), family
    )
    theirs = _whole_alkaid(layer, family)
    return {
        "layer": layer.name,
        "size": "{} x {}".format(*layer.weights.shape),
        "input bits": layer.codes.width,
        "clocks": layer.clocks,
        "family": family,
        "LUTs": ours.luts,
        "alkaid's LUTs": theirs.luts,
        "saving": f"{1 - ours.luts / theirs.luts:.1%}",
        "flip-flops": ours.flip_flops,
        "alkaid's flip-flops": theirs.flip_flops,
    }
