"""Draws each unit's output, the true function and the error, as the CRI paper's figures 2 and 4 do."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from squash_model import units
from squash_model.files import write_whole
from squash_tb.cache import cached_folder
from squash_tb.units import Sweep

_TITLES = {
    "cri_sigmoid": "CRI sigmoid (the paper's figure 2)",
    "cri_derivative": "CRI derivative (the paper's figure 4)",
    "cri_tanh": "CRI tanh",
    "shift_tanh": "Shift tanh",
    "precise": "Precise units",
    "rectifiers": "Smooth rectifiers",
    "relu": "ReLU",
}
_COLUMNS = 512  # Each shows the range of the samples that fall in it.


def draw_curves(sweeps: Sequence[Sweep], out: Path) -> dict[str, Path]:
    """Write the pictures into `out`, and return each function's."""
    files: dict[str, Path] = {}
    for name in dict.fromkeys(_picture(s.unit.function) for s in sweeps):
        panels = [s for s in sweeps if _picture(s.unit.function) == name]
        write_whole(out / f"{name}.png", _cached(title(name), panels))
        files |= {panel.unit.function: out / f"{name}.png" for panel in panels}
    return files


def title(picture: str) -> str:
    return _TITLES.get(picture, f"sq_{picture}")


def _picture(function: str) -> str:
    unit = units.describe(function)
    return "rectifiers" if unit.unbounded else "precise" if unit.precise else function


def _cached(title: str, panels: list[Sweep]) -> bytes:
    """Drawing is slower than simulating, so a picture is kept while the RTL's outputs stay the same."""

    def make(folder: Path, _: Path) -> None:
        (folder / "curve.png").write_bytes(_draw(title, panels))

    inputs = [Path(__file__), [panel.unit for panel in panels], *(p.outputs.tobytes() for p in panels)]
    return (cached_folder("curves", inputs, make) / "curve.png").read_bytes()


def _draw(title: str, panels: list[Sweep]) -> bytes:
    from matplotlib.figure import Figure

    rows, columns = (2, 2) if len(panels) == 4 else (1, len(panels))
    figure = Figure(figsize=(max(4.2 * columns, 6), 3 * rows + 0.7), layout="constrained")
    figure.suptitle(title)
    for axes, panel in zip(figure.subplots(rows, columns, squeeze=False).flat, panels, strict=True):
        promise = units.FUNCTIONS[panel.unit.function]
        gain = 1000 if promise.precise else 10
        x, y, error = (values.reshape(_COLUMNS, -1) for values in (panel.x, panel.y, panel.error))
        axes.plot(x[:, 0], (y - error)[:, 0], "--", color="black", linewidth=1, label="true", zorder=3)
        axes.plot(x[:, 0], y[:, 0], color="tab:blue", label="RTL")
        band = gain * error.min(1), gain * error.max(1)
        axes.fill_between(
            x[:, 0], *band, color="tab:red", linewidth=1, label=f"error \N{MULTIPLICATION SIGN} {gain}"
        )
        name = f"q = {panel.unit.q}" if promise.has_q else f"sq_{panel.unit.function}"
        axes.set(title=f"{name}: max error {np.abs(error).max():.2e}", xlabel="x", xlim=(-8, 8))
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", fontsize="small")
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=90)
    return picture.getvalue()
