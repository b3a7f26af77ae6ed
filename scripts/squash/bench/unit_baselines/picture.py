"""Draws error against area."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

_MARKERS = "osD^vP*X"


def draw(rows: list[dict[str, Any]], families: Sequence[str], file: Path) -> None:
    """A panel for each family, and a line for each design. What follows a comma in its name is ignored."""
    designs = dict.fromkeys(row["design"].partition(",")[0] for row in rows)
    figure = Figure(figsize=(5 * len(families), 4.4), layout="constrained")
    figure.suptitle("Sigmoid, Q3.12 in: lower and further left is better")
    panels = figure.subplots(1, len(families), sharey=True)
    for axes, family in zip(panels, families, strict=True):
        for number, design in enumerate(designs):
            points = [
                (r[family], r["max error"]) for r in rows if r["design"].startswith(design) and family in r
            ]
            if points:
                style = {"color": f"C{number}", "marker": _MARKERS[number], "label": design}
                axes.loglog(*zip(*points, strict=True), linewidth=2.5 if number == 0 else 1, **style)
        axes.set(xlabel=f"{family} LUTs", xticks=[25, 50, 100, 200, 400, 800], xlim=(20, 900))
        axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("max error")
    panels[0].legend(fontsize="small", loc="lower left")
    figure.savefig(file, dpi=90)
