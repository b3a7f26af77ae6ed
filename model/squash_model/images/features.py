"""A CSV of features: a row for each input, with perhaps a heading, a column of names and one of labels."""

import math
import re
from collections.abc import Iterable
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np

from ..errors import SquashError
from .arrays import array_source
from .classes import as_labels
from .labels import one_each
from .source import Request, Source, Spool, counted
from .tables import INDEX_HEADING, LABEL_HEADING, NAME_HEADING, NUMBER, Row, read_rows, separator_of

SUFFIXES = (".csv", ".tsv", ".txt")
_WHAT = "a table of features"
_SAMPLE = 200  # rows that decide what each column is
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


def features_source(path: Path, request: Request) -> Source:
    separator = separator_of(path, _WHAT)
    rows = read_rows(path, _WHAT, separator)
    top = list(islice(rows, _SAMPLE))
    heading, first = _split_heading(path, top)
    if not first:
        raise SquashError(f"{path} has no row of numbers")
    width = max(len(heading), len(first[0].cells))
    heading = [*heading, *[f"column {n + 1}" for n in range(len(heading), width)]]
    labels = [n for n in range(width) if LABEL_HEADING.fullmatch(heading[n])]
    names = [n for n in range(width) if NAME_HEADING.fullmatch(heading[n]) and n not in labels]
    indices = [n for n in range(width) if INDEX_HEADING.fullmatch(heading[n])]
    numeric = {n for row in first for n, cell in enumerate(row.cells[:width]) if NUMBER.fullmatch(cell)}
    features = sorted(numeric - {*labels, *names, *indices})
    skipped = ", ".join(repr(heading[n]) for n in range(width) if n not in features)
    shape = request.layout.tensor_shape
    if len(features) != math.prod(shape):
        beside = f" beside {skipped}" if skipped else ""
        raise SquashError(
            f"{path} has {counted(len(features), 'column')} of features{beside}, but the network takes "
            f"{math.prod(shape)}. Head a column of labels 'label', and one of names 'id'"
        )

    numbers, spool = _Numbers(path, [heading[n] for n in features]), Spool(path)
    texts: dict[int, list[str]] = {n: [] for n in labels + names}
    for line, cells in chain(first, rows):
        if len(cells) > width:
            raise SquashError(f"{path}, line {line}: {len(cells)} cells, where the table has {width} columns")
        cells = cells + [""] * (width - len(cells))
        spool.append([numbers.parse(line, [cells[n] for n in features]).tobytes()])
        for n, column in texts.items():
            column.append(cells[n])
    numbers.check_marks(separator)

    values = spool.mapped().view(np.float64).reshape(-1, *shape)
    source = array_source(path, lambda: values, request, whole=numbers.whole)
    if names:
        source.names = texts[names[0]]
    if skipped:
        source.notes.append(f"took every column as a feature but {skipped}")
    if labels and not request.has_labels:
        if len(labels) > 1 or not any(texts[labels[0]]) or any(map(_is_quantity, texts[labels[0]])):
            source.notes.append("took no labels, as no one column holds classes")
        else:
            given = one_each(str(path), np.array(texts[labels[0]]), source.names)
            source.labels, source.class_names = as_labels(str(path), given, request.classes)
    return source


def _split_heading(path: Path, top: list[Row]) -> tuple[list[str], list[Row]]:
    """The heading, which may be empty, and the rows below it. Titles above it are dropped."""
    above = list(takewhile(lambda row: _is_heading(row.cells), top))
    below = top[len(above) :]
    # pandas heads unnamed columns 0, 1, 2 and so on.
    if not above and len(below) > 1:
        cells = below[0].cells[1:] if below[0].cells[0] == "" else below[0].cells
        if len(cells) > 1 and cells == [str(n) for n in range(len(cells))]:
            if cells == below[0].cells and all(_whole(row.cells) for row in below):
                raise SquashError(
                    f"{path}, line {below[0].line}: 0, 1, ... may be a heading or data; name the columns"
                )
            above, below = below[:1], below[1:]
    if not above or not below or 2 * len(above[-1].cells) <= len(below[0].cells):
        return [], below
    heading, (line, cells) = above[-1].cells, below[0]
    if len(heading) < len(cells):
        raise SquashError(f"{path}, line {line}: {len(cells)} cells, but the heading has {len(heading)}")
    return heading, below


def _is_heading(cells: list[str]) -> bool:
    is_named = LABEL_HEADING.fullmatch(cells[-1]) or LABEL_HEADING.fullmatch(cells[0])
    return bool(is_named or cells[0].lower() == "id") or not any(map(NUMBER.fullmatch, cells))


def _whole(cells: Iterable[str]) -> bool:
    return not re.search("[.,eE]", "".join(cells))


def _is_quantity(cell: str) -> bool:
    """Whether it is a number that no class has, such as a regression's target."""
    return bool(NUMBER.fullmatch(cell)) and not re.fullmatch(r"\d{1,6}", f"{float(cell.replace(',', '.')):g}")


class _Numbers:
    """Reads rows of numbers, and notes how they are written."""

    def __init__(self, path: Path, headings: list[str]) -> None:
        self._path, self._headings = path, headings
        self.whole = True
        self._points = self._decimal_commas = False
        self._comma: str | None = None  # where the first comma is

    def parse(self, line: int, cells: list[str]) -> np.ndarray:
        text = "".join(cells)
        self.whole &= _whole(cells)
        self._points |= "." in text
        given = cells
        if "," in text:
            with_commas = [cell for cell in cells if "," in cell]
            self._comma = self._comma or f"line {line}: the comma in {with_commas[0][:40]!r}"
            self._decimal_commas |= not all(map(_THOUSANDS.fullmatch, with_commas))
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            values = np.array(cells, np.float64)
            if np.isfinite(values).all():
                return values
        except ValueError:
            pass
        column = next((n for n, cell in enumerate(given) if not NUMBER.fullmatch(cell)), 0)
        cell, heading = given[column][:40], self._headings[column]
        raise SquashError(f"{self._path}, line {line}: {cell!r} under {heading!r} is not a number")

    def check_marks(self, separator: str) -> None:
        if self._comma and (self._points or not (self._decimal_commas or separator == ";")):
            raise SquashError(
                f"{self._path}, {self._comma} may mark decimals or thousands; "
                "save the numbers with one decimal mark and no thousands separator"
            )
