"""A score as a table, as JSON, and as a report with the error curve."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.files import write_whole
from squash_tb.cores.errors import Errors

from ..report import Check, Table, write_report

RESULT_FILES = ("score.json", "report.html", "error.png")


def tables(result: dict[str, Any]) -> list[Table]:
    low, high = result["between"]
    inputs = "every code" if result["every_code"] else "the edges and a sample"
    monotonic = "yes" if result["monotonic"] else "no"
    if result["backward_steps"]:
        monotonic += f"; {result['backward_steps']:,} steps go against the function"
        monotonic += f", the first at x = {result['first_backward_input']:.10g}"
    elif not result["monotonic"]:
        monotonic += ", but no step goes against the function"
    latency = " to ".join(map(str, sorted({result["shortest_latency"], result["latency"]})))
    worst = "{worst_input:.10g} (code {worst_input_code}) gives {worst_output:.8g} for {worst_truth:.8g}"
    figures = {
        "Inputs": f"{result['inputs']:,}: {inputs} from {low:.10g} to {high:.10g}",
        "Max error": f"{result['max_error']:.3e} ({result['max_error_steps']:,.2f} steps)",
        "Average error": f"{result['average_error']:.3e} ({result['average_error_steps']:,.2f} steps)",
        "Worst input": worst.format(**result),
        "Monotonic": monotonic,
        "X outputs": f"{result['x_outputs']:,}",
        "Latency": f"{latency} clock{'' if latency == '1' else 's'}",
    }
    rows = [{"figure": name, "value": value} for name, value in figures.items()]
    found: list[Table] = [{"title": "{top} against {function}, {in} to {out}".format(**result), "rows": rows}]
    if area := result.get("area"):
        rows = [_area_row(side) for side in (area["core"], area["ours"]) if side]
        note = "" if area["ours"] else "None of our units has so small an error on this function and input."
        title = f"Area on {area['family']} in logic alone, beside our smallest unit of no greater error"
        found.append({"title": title, "rows": rows, "note": note})
    return found


def _area_row(side: dict[str, Any]) -> dict[str, str]:
    return {
        "module": side["module"],
        "LUTs": f"{side['luts']:,}",
        "flip-flops": f"{side['flip_flops']:,}",
        "max error": f"{side['max_error']:.3e}",
        "latency": str(side["latency"]),
    }


def in_words(result: dict[str, Any]) -> str:
    figures, *areas = tables(result)
    lines = [*result["assumed"], "", figures["title"]]
    lines += [tabulate([row.values() for row in figures["rows"]], disable_numparse=True), *result["notes"]]
    for area in areas:
        lines += ["", area["title"], tabulate(area["rows"], "keys", disable_numparse=True), area["note"]]
    return "\n".join(lines).rstrip()


def write_results(result: dict[str, Any], errors: Errors, limit: float | None, out: Path) -> None:
    data, report, picture = (out / name for name in RESULT_FILES)
    out.mkdir(parents=True, exist_ok=True)
    _draw(result, np.concatenate(errors.columns), limit, picture)
    name = "No output is X" + ("" if limit is None else f", and the error is at most {limit:g}")
    check: Check = {"name": name, "passed": result["passed"], "detail": result["failure"] or ""}
    figures, *areas = tables(result)
    write_report(
        {
            "title": f"squash score {result['top']}",
            "checks": [check],
            "facts": {name: result[name] for name in ("simulator", "seed")},
            "notes": result["assumed"] + result["notes"],
            "curves": [{"title": figures["title"], "file": picture}],
            "tables": [figures],
            "area": areas,
        },
        report,
    )
    write_whole(data, (json.dumps(result, indent=1) + "\n").encode())


def _draw(result: dict[str, Any], columns: np.ndarray, limit: float | None, file: Path) -> None:
    """The band spans the least and the greatest error of the inputs in each column."""
    from matplotlib.figure import Figure

    x, y, truth, least, greatest = columns.T
    figure = Figure(figsize=(8, 5.5))
    values, errors = figure.subplots(2, sharex=True)
    figure.subplots_adjust(left=0.13, right=0.97, top=0.97, bottom=0.09, hspace=0.08)
    values.plot(x, y, color="tab:blue", label="RTL")
    values.plot(x, truth, "--", color="black", linewidth=1, label="true")
    errors.fill_between(x, least, greatest, color="tab:red", linewidth=1, label="RTL minus true")
    errors.plot(result["worst_input"], result["worst_output"] - result["worst_truth"], "ko", label="worst")
    if limit is not None and limit < 2 * result["max_error"]:
        errors.hlines([-limit, limit], x[0], x[-1], "gray", ":", label="limit")
    if not result["every_code"]:
        errors.set_xscale("symlog")
    errors.set_xlabel("x")
    for axes in (values, errors):
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", fontsize="small")
    figure.savefig(file, format="png", dpi=90)
