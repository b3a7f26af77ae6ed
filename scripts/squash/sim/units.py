"""The unit half of `squash sim`: every input code through the RTL, scored against numpy and the papers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.errors import SquashError
from squash_model.units import FUNCTIONS, paper
from squash_model.units.neuron import Neuron
from squash_model.units.softmax import Softmax
from squash_tb.cases.unit_cases import softmax_case
from squash_tb.checker import first_mismatch
from squash_tb.harness import RANDOM_STALLS, stream
from squash_tb.launcher import Options
from squash_tb.neuron import teach
from squash_tb.units import Sweep, Unit, sweep, sweep_iterative, sweep_together

from ..report.result import Picture, Table
from .curves import draw_curves, title

Row = dict[str, Any]

NAMES = (*FUNCTIONS, "activation_axis", "cri_iterative", "softmax", "neuron")
_DEFAULT_NAMES = [name for name in FUNCTIONS if name != "relu"]


def simulate_units(names: list[str] | None, options: Options, out: Path) -> list[Row]:
    """A row for each of the modules `names` and each level, or for all the plain units in one build.

    The error curves go to `out`. "{unit}" in `options.replay` stands for the name of a failing module.
    """
    if unknown := [name for name in names or [] if name not in NAMES]:
        raise SquashError(f"unknown unit {unknown[0]!r}: choose from {', '.join(NAMES)}")
    found: list[tuple[str, Sweep]] = []
    others: list[Row] = []
    if names is None:
        others.append(_softmax_row(_for("softmax", options)))
    if names is None and options.waves:  # Each unit gets its own wave file.
        names = _DEFAULT_NAMES
    if names is None:
        bank = [unit for name in _DEFAULT_NAMES for unit in _units(name, options)]
        sweeps = sweep_together(bank, _for("activation_axis", options), stalls=RANDOM_STALLS)
        found = [(result.unit.function, result) for result in sweeps]
    for name in names or []:
        if name == "neuron":
            others += [_neuron_row(units, _for(name, options)) for units in ("precise", "cri")]
        elif name == "softmax":
            others.append(_softmax_row(_for(name, options)))
        else:
            found += [(name, result) for result in _sweeps(name, _for(name, options))]
    pictures = draw_curves([result for _, result in found], out)
    rows = [_row(name, result, _for(name, options)) for name, result in found]
    return [row | {"picture": pictures[row["function"]].name} for row in rows] + others


def _for(name: str, options: Options) -> Options:
    return replace(options, label=name, replay=options.replay.replace("{unit}", name))


def _units(function: str, options: Options) -> list[Unit]:
    """The papers' units get 16 output bits, so that rounding blurs no error. Icarus gets fewer codes."""
    promise, in_frac = FUNCTIONS[function], 12 if options.simulator == "verilator" else 9
    levels = paper.LEVELS if promise.has_q else [4]
    return [Unit(function, in_frac + 4, in_frac, 12 if promise.precise else 16, q) for q in levels]


def _sweeps(name: str, options: Options) -> list[Sweep]:
    if name == "cri_iterative":
        units = _units("cri_sigmoid", options) + _units("cri_derivative", options)
        samples = [(unit, unit.every_code()) for unit in units]
        return sweep_iterative(samples, options, stalls=RANDOM_STALLS)[0]
    units = _units("sigmoid" if name == "activation_axis" else name, options)
    labels = [f"{name}-q{unit.q}" if unit.q < 4 else name for unit in units]
    return [
        sweep(u, replace(options, label=label), stalls=RANDOM_STALLS)
        for u, label in zip(units, labels, strict=True)
    ]


def _row(name: str, result: Sweep, options: Options) -> Row:
    unit, error = result.unit, np.abs(result.error)
    mismatches, failure = result.faults()
    average, largest = paper.ERRORS.get(unit.function, {}).get(unit.q, (None, None))
    return {
        "unit": name,
        "function": unit.function,
        "q": unit.parameters.get("Q"),
        "in_width": unit.in_width,
        "in_frac": unit.in_frac,
        "out_frac": unit.out_frac,
        "samples": len(result.codes),
        "mismatches": mismatches,
        "max_error": float(error.max()),
        "paper_max_error": largest,
        "average_error": float(error.mean()),
        "paper_average_error": average,
        "failure": failure and options.explain(failure),
    }


def _softmax_row(options: Options) -> Row:
    softmax = Softmax()
    case = softmax_case(softmax)
    codes = case.draw(np.random.default_rng(options.seed), 2000 if options.simulator == "verilator" else 100)
    result = stream(
        case.dut, case.source, case.sink, codes, options, in_frame=softmax.length, stalls=RANDOM_STALLS
    )
    outputs, expected = result.codes.reshape(codes.shape), softmax.twin(codes)
    error = np.abs(outputs * softmax.result.step - softmax.exact(codes))
    bad = (outputs != expected) | (error > softmax.result.step)
    failure = first_mismatch(expected, outputs, codes) or "it is more than a step out"
    return {
        "unit": "softmax",
        "function": "softmax",
        "q": None,
        "in_width": softmax.in_w,
        "in_frac": softmax.in_frac,
        "out_frac": softmax.out_frac,
        "samples": codes.size,
        "mismatches": int(bad.sum()),
        "max_error": float(error.max()),
        "paper_max_error": None,
        "average_error": float(error.mean()),
        "paper_average_error": None,
        "failure": options.explain(failure) if bad.any() else None,
    }


def _neuron_row(units: str, options: Options) -> Row:
    """Two overlapping clouds of points, made up here so that no data set is needed."""
    neuron, rng = Neuron(units=units), np.random.default_rng(options.seed)
    labels = rng.integers(0, 2, 1000)
    centres = rng.normal(0, 20, (2, neuron.inputs))
    x = rng.normal(centres[labels], 32).round().clip(-128, 127).astype(np.int64)
    options = replace(options, label="neuron" if units == "precise" else f"neuron-{units}")
    lesson = teach(neuron, (x[:600], labels[:600]), (x[600:], labels[600:]), options)
    return {
        "unit": "neuron",
        "function": units,
        "samples": lesson.values,
        "mismatches": lesson.mismatches,
        "accuracy": lesson.accuracy,
        "float_accuracy": lesson.float_accuracy,
        "failure": lesson.failure,
    }


def _tables(rows: list[Row]) -> list[Table]:
    def error(value: float | None) -> str:
        return "" if value is None else f"{value:.2e}"

    sweeps = [
        {
            "unit": row["unit"] if row["unit"] == row["function"] else f"{row['unit']} ({row['function']})",
            "Q": row["q"] or "",
            "in, out": f"Q{row['in_width'] - 1 - row['in_frac']}.{row['in_frac']}, {row['out_frac']}",
            "mismatches": f"{row['mismatches']} of {row['samples']}",
            "max error": error(row["max_error"]),
            "paper's max": error(row["paper_max_error"]),
            "average error": error(row["average_error"]),
            "paper's average": error(row["paper_average_error"]),
        }
        for row in rows
        if row["unit"] != "neuron"
    ]
    lessons = [
        {
            "neuron's units": row["function"],
            "mismatches": f"{row['mismatches']} of {row['samples']}",
            "test accuracy": f"{row['accuracy']:.2%}",
            "in float": f"{row['float_accuracy']:.2%}",
        }
        for row in rows
        if row["unit"] == "neuron"
    ]
    tables: list[Table] = [
        {
            "title": "Activation units, on every input code in [-8, 8); the softmax on seeded vectors",
            "rows": sweeps,
        },
        {"title": "sq_neuron, taught to tell two synthetic clouds of points apart", "rows": lessons},
    ]
    return [table for table in tables if table["rows"]]


def unit_table(rows: list[Row]) -> str:
    texts = [f"{t['title']}\n{tabulate(t['rows'], 'keys', disable_numparse=True)}" for t in _tables(rows)]
    return "\n\n".join(texts)


def report_sections(rows: list[Row], out: Path) -> dict[str, Any]:
    """The "curves" and "tables" of the HTML report."""
    names = dict.fromkeys(row["picture"] for row in rows if "picture" in row)
    curves: list[Picture] = [{"title": title(Path(name).stem), "file": out / name} for name in names]
    return {"curves": curves, "tables": _tables(rows)}
