"""The rows of a text table, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .source import reading

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.I)
LABEL_HEADING = re.compile(
    r"(true[ _]?)?(labels?|class(es)?|target|category|digit)([ _]?(id|name|index))?", re.I
)
NAME_HEADING = re.compile(r"(.*[ _.-]|image|file|sample)?id|(file|image)?[ _]?(name|path)|file|image", re.I)
INDEX_HEADING = re.compile(r"index|row|no\.?|unnamed: 0|", re.I)  # pandas leaves this heading empty

_SEPARATORS = "\t;|,"
_SAMPLE = 200  # lines that decide the separator


class Row(NamedTuple):
    line: int
    cells: list[str]  # with no empty ones at the end


def separator_of(path: Path, what: str) -> str:
    """The first of tab, semicolon, bar and comma that most lines have outside quotes, or else a space."""
    lines = [re.sub(r'"[^"]*"', "", line) for _, line in islice(_lines(path, what), _SAMPLE)]
    return next((mark for mark in _SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)), " ")


def read_rows(path: Path, what: str, separator: str) -> Iterator[Row]:
    """The rows that are neither empty nor comments."""
    for number, line in _lines(path, what):
        with reading(path, what, csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _lines(path: Path, what: str) -> Iterator[tuple[int, str]]:
    with reading(path, what), path.open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(stream, 1):
            if "\0" in line:
                raise ValueError("it is not UTF-8 text")
            if (line := line.strip(" \n\x1a")) and not line.startswith(("#", "sep=")):
                yield number, line
