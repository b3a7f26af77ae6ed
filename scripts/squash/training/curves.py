"""Learning curves from the records of training runs: the tanh paper's Figure 1."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from squash_model.errors import SquashError
from squash_model.files import replacing

from .recipes import CODES


class Curve(NamedTuple):
    label: str
    percent: list[float]  # top-1 on the validation split, after each epoch


def read_curve(record: Path) -> Curve:
    try:
        content = json.loads(record.read_bytes())
        activation = content["recipe"]["activation"]
        scores = [epoch["top1"] for epoch in content["history"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SquashError(f"cannot read {record} as a record of squash train: {error}") from error
    if not scores or None in scores:
        raise SquashError(f"{record} has no validation scores")
    kind = "4 bits" if activation in CODES else "float"
    return Curve(f"{activation}, {kind}", [100 * score for score in scores])


def draw_curves(curves: Sequence[Curve], picture: Path) -> None:
    """One panel for each length of run, since the length sets how fast the learning rate falls."""
    lengths = sorted({len(curve.percent) for curve in curves})
    labels = list(dict.fromkeys(curve.label for curve in curves))
    figure = Figure(figsize=(5 * len(lengths), 3.8), layout="constrained")
    panels = figure.subplots(1, len(lengths), sharey=True, squeeze=False)[0]
    for length, panel in zip(lengths, panels, strict=True):
        for label, percent in curves:
            if len(percent) == length:
                colour = f"C{labels.index(label)}"
                panel.plot(range(1, length + 1), percent, colour, label=f"{label}: {percent[-1]:.1f}%")
        panel.set(title=f"{length} epochs", xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.grid(alpha=0.3)
        panel.legend(loc="lower right")
    panels[0].set_ylabel("top-1 on the validation split, %")
    with replacing(picture) as draft:
        figure.savefig(draft, format="png", dpi=100)
