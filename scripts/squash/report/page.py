"""Fill in the page's template. Whatever text a result holds is escaped."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from squash_model.files import write_whole

from . import figures
from .result import Result

MAX_FRAMES = 8


def _columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    """Each heading, and whether its column holds a number."""
    numeric: dict[str, bool] = {}
    for row in rows:
        for heading, value in row.items():
            numeric[heading] = numeric.get(heading, False) or isinstance(value, Real)
    return numeric


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        size = abs(float(value))
        return format(float(value), ",.0f" if size >= 1000 else ".2e" if 0 < size < 0.1 else ".4g")
    return "" if value is None else str(value)


def write_report(result: Result, file: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        cell=_cell,
        columns=_columns,
        inline=lambda png: figures.data_uri(Path(png).read_bytes()),
        mosaic=figures.mosaic,
        photograph=figures.photograph,
        matrix=figures.confusion_matrix,
    )
    page = environment.get_template("page.html").render(result, max_frames=MAX_FRAMES)
    write_whole(file, page.encode(errors="backslashreplace"))  # an image's file name need not be Unicode
