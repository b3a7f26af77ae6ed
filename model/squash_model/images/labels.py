"""Labels from an IDX file, a .npy array, or text as people and spreadsheets save it."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from ..errors import SquashError
from .arrays import MAGIC, map_npy
from .idx import Idx, is_idx
from .pictures import SUFFIXES
from .source import counted, reading

MAX_LABEL = 999_999

Labels = tuple[np.ndarray, list[str] | None]  # a number for each image, and the names of those numbers

_HEADING = re.compile(
    r"(true[ _]?)?(labels?|class(es)?|target|category|digit|y)([ _]?(id|name|index))?", re.I
)
_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?(e[+-]?\d+)?", re.I)
_SEPARATORS = "\t;,|"


def _plain(name: str) -> str:
    """One spelling for all the cases and Unicode forms of a class name."""
    return normalize("NFKC", name).casefold()


def number_classes(names: Sequence[str], known: Sequence[str] | None) -> Labels:
    """Number class names as the network does if it knows them all, and otherwise in alphabetical order."""
    plain = [_plain(name) for name in names]
    classes = list(known or ())
    if not set(plain) <= set(map(_plain, classes)):
        first_spellings = dict(zip(reversed(plain), reversed(names), strict=True))
        classes = sorted(normalize("NFC", name) for name in first_spellings.values())
    numbers = {_plain(name): number for number, name in enumerate(classes)}
    return np.array([numbers[name] for name in plain], np.int64), classes


def read_labels(path: Path, images: Sequence[str], known: Sequence[str] | None) -> Labels:
    """One label for each of the named images."""
    with reading(path, "labels"), path.open("rb") as stream:
        head = stream.read(len(MAGIC))
    values: np.ndarray
    if head == MAGIC:
        values = np.array(map_npy(path))
    elif is_idx(path):
        values = np.array(Idx(path).mapped())
    else:
        values = _from_table(path, _table(path, len(images)), images)
    return check_labels(str(path), values, images, known)


def check_labels(
    origin: str, values: np.ndarray, images: Sequence[str], known: Sequence[str] | None
) -> Labels:
    """Numbers or class names, as one number for each image."""
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1 or values.dtype.kind not in "iufU":
        raise SquashError(
            f"{origin} holds {values.dtype} of shape {values.shape}, not one label for each image"
        )
    if len(values) != len(images):
        raise SquashError(f"{origin} has {counted(len(values), 'label')} for {counted(len(images), 'image')}")
    if values.dtype.kind == "U":
        if not all(cells := values.tolist()):
            raise SquashError(f"{origin} has no label for {images[cells.index('')]}")
        return _from_text(origin, cells, known)
    return _whole(origin, values), None


def _whole(origin: str, values: np.ndarray) -> np.ndarray:
    good = (values >= 0) & (values <= MAX_LABEL) & (values == np.round(values))
    if not good.all():
        raise SquashError(f"{origin} has the label {values[~good][0]:g}; labels are whole numbers from 0")
    return values.astype(np.int64)


def _from_text(origin: str, cells: list[str], known: Sequence[str] | None) -> Labels:
    words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    if not words:
        return _whole(origin, np.array([float(cell.replace(",", ".")) for cell in cells])), None
    classes = set(map(_plain, known or ()))
    strangers = [cell for cell in cells if _plain(cell) not in classes]
    if strangers and len(words) < len(cells) / 2:
        raise SquashError(f"{origin} has {words[0][:40]!r} among its numbers")
    if 0 < len(strangers) < len(cells):
        raise SquashError(f"{origin} has the label {strangers[0][:40]!r}, which is not one of the classes")
    return number_classes(cells, known)


def _lines(path: Path, count: int) -> list[str]:
    """The lines that are not blank, comments, or a title above the heading of `count` rows."""
    text = path.read_text("utf-8-sig").rstrip("\x1a")
    if "\0" in text:
        raise ValueError("it is not text, IDX or .npy")
    lines = [line for line in text.split("\n") if line.strip(_SEPARATORS + " ")]
    lines = [line for line in lines if not line.lstrip().startswith(("#", "sep="))]
    if len(lines) > count + 1:
        cells = re.split(f"[{_SEPARATORS}]", lines[-count - 1])
        if any(_HEADING.fullmatch(cell.strip('" ')) for cell in cells):
            return lines[-count - 1 :]
    return lines


def _table(path: Path, count: int) -> list[list[str]]:
    """The rows of a table for `count` images, without the columns that are empty."""
    with reading(path, "labels", csv.Error):
        lines = _lines(path, count)
        unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines[:1] + lines[-1:]]
        if delimiter := next((mark for mark in _SEPARATORS if all(mark in line for line in unquoted)), None):
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        else:
            rows = [_split_at_spaces(line.strip(), alone=len(lines) == 1) for line in lines]
    rows = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    if any(len(row) != len(rows[0]) for row in rows):
        odd = next(row for row in rows if len(row) != len(rows[0]))
        raise SquashError(f"{path} has rows of different lengths, such as {' '.join(odd)[:60]!r}")
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    return [list(row) for row in zip(*columns, strict=True)]


def _split_at_spaces(line: str, alone: bool) -> list[str]:
    """Spaces part numbers from each other and a file from its label, but not the words of a class name."""
    if named := re.fullmatch(rf"(.+(?:{'|'.join(map(re.escape, SUFFIXES))}))\s+(.+)", line, re.I):
        return list(named.groups())
    words = line.split()
    if alone or _NUMBER.fullmatch(words[0]) or (len(words) == 2 and _HEADING.fullmatch(words[1])):
        return words
    return [line.strip('"')]


def _from_table(path: Path, rows: list[list[str]], images: Sequence[str]) -> np.ndarray:
    """The column of labels, in the images' order if another column names the files."""
    headed = [index for row in rows[:1] for index, cell in enumerate(row) if _HEADING.fullmatch(cell)]
    if headed or (len(rows) > 1 and _is_heading(rows)):
        rows = rows[1:]
    elif len(rows) == 1 and not any(map(_is_file, rows[0])):
        return np.array(rows[0])
    if not rows:
        return np.array([])
    columns = list(zip(*rows, strict=True))
    files = next((column for column in columns if _is_file(column[0])), None)
    others = [column for column in columns if column is not files]
    if not headed and len(others) != 1 and not (len(others) == 2 and len(set(others[0])) == len(rows)):
        raise SquashError(f"{path}: cannot tell which column has the labels; head it 'label'")
    labels = columns[headed[0]] if headed else others[-1]
    if stray := [cell for cell in files or () if not _is_file(cell)]:
        raise SquashError(f"{path} has {stray[0][:40]!r} among its file names")
    if files is None:
        stems = {PurePosixPath(name).stem for name in images}
        files = next((column for column in others if column is not labels and set(column) == stems), None)
    if files is None or len(labels) != len(images):
        return np.array(labels, str)
    return np.array(labels, str)[_rows_of(path, files, images)]


def _is_file(cell: str) -> bool:
    return cell.lower().endswith(SUFFIXES)


def _is_heading(rows: list[list[str]]) -> bool:
    """Whether the first row has a word where the next has a number or a file."""
    return any(
        not test(first) and test(second)
        for first, second in zip(rows[0], rows[1], strict=True)
        for test in (_NUMBER.fullmatch, _is_file)
    )


def _rows_of(path: Path, files: Sequence[str], images: Sequence[str]) -> list[int]:
    """Each image's row, by the shortest ending of the paths that tells all images apart."""
    listed = [PurePosixPath(normalize("NFC", file).replace("\\", "/")) for file in files]
    actual = [PurePosixPath(normalize("NFC", image)) for image in images]
    if not _is_file(files[0]):
        actual = [image.with_suffix("") for image in actual]
    depths = range(1, max(len(image.parts) for image in actual) + 1)
    depth = next(
        (n for n in depths if len({image.parts[-n:] for image in actual}) == len(actual)), depths[-1]
    )
    rows = {file.parts[-depth:]: row for row, file in enumerate(listed)}
    for name, image in zip(images, actual, strict=True):
        if image.parts[-depth:] not in rows:
            raise SquashError(f"{path} has no label for {name}")
    return [rows[image.parts[-depth:]] for image in actual]
