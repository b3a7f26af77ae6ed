"""What a report is made from. Only the sections that a result has appear on its page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np


class Check(TypedDict):
    name: str
    passed: bool
    detail: NotRequired[str]
    replay: NotRequired[str | None]  # the command that runs a failed check again


class Picture(TypedDict):
    title: str
    file: Path | str  # a PNG, which the page takes in


class Table(TypedDict):
    title: str
    rows: Sequence[Mapping[str, Any]]  # the keys head the columns
    note: NotRequired[str]


class Frame(TypedDict):
    """One image on its way through a network."""

    name: str
    pixels: np.ndarray  # [rows, columns, channels]
    maps: Mapping[str, np.ndarray]  # each layer's output, [rows, columns, channels]
    caption: NotRequired[str]


class Confusion(TypedDict):
    labels: Sequence[int] | np.ndarray
    predicted: Sequence[int] | np.ndarray
    classes: NotRequired[Sequence[str] | None]
    note: NotRequired[str]


class Result(TypedDict):
    """The verdict is a pass if there is at least one check, and all have passed."""

    title: str
    checks: Sequence[Check]
    facts: NotRequired[Mapping[str, Any]]  # the simulator, the seed and so on
    notes: NotRequired[Sequence[str]]
    curves: NotRequired[Sequence[Picture]]
    tables: NotRequired[Sequence[Table]]
    frames: NotRequired[Sequence[Frame]]
    confusion: NotRequired[Confusion | None]
    area: NotRequired[Sequence[Table]]
    coverage: NotRequired[Sequence[Table]]
