"""Fit the engines' area estimate again, and compare it with the one in use.

The coefficients belong in `squash_model.engine.area`, and the rates in each family's record.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate
from tqdm import tqdm

from squash_model import targets
from squash_model.engine import Engine, dot_engine
from squash_model.engine.area import FITS, features
from squash_model.engine.digits import signed_digits
from squash_model.engine.graph import COUNTER_LUTS, Counter
from squash_model.fixed import Format
from squash_tb.dut import Dut

from ..synthesis import area

LAYERS = 500  # Every fifth is held out.
SYNTHESISED = 2  # of each kind of engine, on each family
_MOST_WEIGHTS = 12_000
_SYNTHESIS_LUTS = range(700, 1300)
_FEWEST_LUTS = 100  # A smaller graph is a small part of its engine.


@dataclass(frozen=True)
class Layer:
    engine: Engine
    terms: int
    features: tuple[float, ...]

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Layer:
        """2 to 90 outputs, 6 to 1,260 inputs and 2 to 12 bits, with bell-shaped weights, perhaps pruned."""
        outputs = round(2 * 45 ** rng.random())
        inputs = round(6 * (min(1260, _MOST_WEIGHTS / outputs) / 6) ** rng.random())
        width, limit = int(rng.integers(2, 13)), (1 << int(rng.integers(1, 8))) - 1
        weights = np.rint(rng.normal(0, 0.5 + limit / 3, (outputs, inputs))).clip(-limit, limit).astype(int)
        weights *= rng.random(weights.shape) < rng.choice([1, 1, 0.5])
        weights[:, 0] = limit
        beats = int(rng.choice([1, 2, -(-width // 2), width, 3 * width, 4 * width]))
        engine = dot_engine(weights, Format(width, signed=False), beats, target=None)
        terms = int(np.count_nonzero(signed_digits(weights)))
        return cls(engine, terms, features(terms, outputs, inputs, engine.style))

    @property
    def kind(self) -> str:
        """The name of its rate in a family's record."""
        style = self.engine.style
        return "direct" if not style.counted else "phased" if style.phases > 1 else "counted"

    def counts(self) -> tuple[int, int]:
        """The 6-input LUTs and the flip-flops of its graph."""
        graph, luts, flip_flops = self.engine.graph, 0, 0
        for counter in (source for source in graph.sources if isinstance(source, Counter)):
            picked = len(counter.picks[0]) if graph.phases > 1 else 0  # Each has a multiplexer.
            luts += COUNTER_LUTS[len(counter.picks[0])] + picked
            flip_flops += counter.width + picked
        for adder in graph.adders:
            # An operand takes a LUT for each bit at which it meets the sum of those before it.
            low = adder.operands[0].shift
            for operand in adder.operands[1:]:
                luts += max(adder.width - max(operand.shift, low) - 1, 0)
                low = min(low, operand.shift)
            flip_flops += adder.width
        return luts, flip_flops


def coefficients(layers: list[Layer], counted: bool) -> list[dict[str, Any]]:
    """Least squares on the logarithms. The errors are RMS, on the layers that are held out."""
    layers = [layer for layer in layers if layer.engine.style.counted == counted]
    known = np.array([layer.features for layer in layers])
    wanted = np.log([np.divide(layer.counts(), layer.terms) for layer in layers])
    held_out = np.arange(len(layers)) % 5 == 0
    fitted = np.linalg.lstsq(known[~held_out], wanted[~held_out], rcond=None)[0].T.round(3)

    def error(fit: Any, column: int) -> str:
        return f"{np.sqrt(np.mean((known[held_out] @ fit - wanted[held_out, column]) ** 2)):.1%}"

    return [
        {
            "counts bits": counted,
            "of": name,
            "error in use": error(FITS[counted][column], column),
            "error fitted": error(fitted[column], column),
            "coefficients": tuple(fitted[column].tolist()),
        }
        for column, name in enumerate(("LUTs", "flip-flops"))
    ]


def rate(layers: list[Layer], family: targets.Family, kind: str) -> dict[str, Any]:
    """Synthesised LUTs, less those of the results, for each LUT of the graphs."""
    rates, measured = family.engine, 0.0
    chosen = [each for each in layers if each.kind == kind and each.counts()[0] in _SYNTHESIS_LUTS]
    for layer in chosen[:SYNTHESISED]:
        sizes: dict[str, Any] = layer.engine.parameters
        result_bit = rates.slice_bit if layer.engine.beats == 1 else rates.result_bit
        measured += (
            area(Dut("sq_dot", sizes), family.name).luts - result_bit * sizes["OUTPUTS"] * sizes["SUM_W"]
        )
    fitted = measured / sum(layer.counts()[0] for layer in chosen[:SYNTHESISED])
    return {"family": family.name, "rate": kind, "in use": getattr(rates, kind), "fitted": round(fitted, 2)}


def four_slots(family: targets.Family) -> dict[str, Any]:
    """The graph's synthesised LUTs with adders of four operands, over those with adders of three."""
    weights = np.random.default_rng(0).integers(-7, 8, (6, 25))
    graphs = []
    for target in ("xc7", None):
        sizes: dict[str, Any] = dot_engine(weights, Format(8, signed=False), 1, target=target).parameters
        results = family.engine.slice_bit * sizes["OUTPUTS"] * sizes["SUM_W"]
        graphs.append(area(Dut("sq_dot", sizes), family.name).luts - results)
    fitted = round(graphs[0] / graphs[1], 2)
    return {"family": family.name, "rate": "four_slots", "in use": family.engine.four_slots, "fitted": fitted}


def run(out: Path) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    layers = [Layer.drawn(rng) for _ in tqdm(range(LAYERS), "searching", disable=None, leave=False)]
    layers = [layer for layer in layers if layer.counts()[0] >= _FEWEST_LUTS]
    kinds = [
        (family, kind) for family in targets.FAMILIES.values() for kind in ("direct", "counted", "phased")
    ]
    figures = {
        "coefficients": [*coefficients(layers, counted=False), *coefficients(layers, counted=True)],
        "rates": [rate(layers, *each) for each in tqdm(kinds, "synthesis", disable=None, leave=False)],
        "four operands": [four_slots(family) for family in targets.FAMILIES.values()],
    }
    for rows in figures.values():
        print(tabulate(rows, "keys"), end="\n\n")
    return figures
