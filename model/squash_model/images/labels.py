"""A label file: IDX, .npy, or text. A table is matched to the images by name, or refused."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from ..errors import SquashError
from .arrays import MAGIC, map_npy
from .classes import spelling
from .idx import Idx, is_idx
from .pictures import SUFFIXES
from .source import Numbered, counted, reading
from .tables import INDEX_HEADING, LABEL_HEADING, NAME_HEADING, NUMBER, read_rows, separator_of


def read_labels(path: Path, images: Sequence[str]) -> np.ndarray:
    """A number or a piece of text for each of the named images."""
    with reading(path, "labels"), path.open("rb") as stream:
        head = stream.read(len(MAGIC))
    if head == MAGIC:
        return one_each(str(path), np.array(map_npy(path)), images)
    if is_idx(path):
        return one_each(str(path), np.array(Idx(path).mapped()), images)
    heading, rows = _table(path, len(images))
    _check_count(str(path), len(rows), images)
    width = max(map(len, [heading, *rows]))
    headings, *rows = (row + [""] * (width - len(row)) for row in [heading, *rows])
    columns = list(zip(*rows, strict=True))
    label = _label_column(path, headings, columns)
    others = [(headings[n], cells) for n, cells in enumerate(columns) if n != label and any(cells)]
    order = _order(path, others, images, headed=bool(heading))
    return one_each(str(path), np.array(columns[label])[order], images)


def one_each(origin: str, values: np.ndarray, images: Sequence[str]) -> np.ndarray:
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1 or values.dtype.kind not in "biufU":
        raise SquashError(
            f"{origin} holds {values.dtype} of shape {values.shape}, not one label for each image"
        )
    _check_count(origin, len(values), images)
    if values.dtype.kind == "U" and (values == "").any():
        raise SquashError(f"{origin} has no label for {images[int(np.argmax(values == ''))]}")
    return values


def _check_count(origin: str, count: int, images: Sequence[str]) -> None:
    if count != len(images):
        raise SquashError(f"{origin} has {counted(count, 'label')} for {counted(len(images), 'image')}")


def _table(path: Path, count: int) -> tuple[list[str], list[list[str]]]:
    """The heading, which may be empty, and the rows below it."""
    separator = separator_of(path, "labels")
    rows = [row.cells for row in read_rows(path, "labels", separator)]
    if len(rows) == 1 and len(rows[0]) == count > 1:
        rows = [[cell] for cell in rows[0]]
    elif separator == " ":
        rows = [_joined(words) for words in rows]
    for start in max(len(rows) - count - 1, 0), 0:  # Below a title, or at the top.
        if rows and any(map(LABEL_HEADING.fullmatch, rows[start])) and not any(map(_is_value, rows[start])):
            return rows[start], rows[start + 1 :]
    if len(rows) == count + 1 and not any(map(_is_value, rows[0])) and any(map(_is_value, rows[1])):
        return rows[0], rows[1:]
    return [], rows


def _joined(words: list[str]) -> list[str]:
    """Spaces part columns, but not the words of a file's name or of a class name."""
    if NUMBER.fullmatch(words[-1]) and not _is_file(words[-2 if len(words) > 1 else 0]):
        return words
    if end := next((n + 1 for n, word in enumerate(words) if _is_value(word)), 0):
        return [" ".join(words[:end]), " ".join(words[end:])]
    return words if any(map(LABEL_HEADING.fullmatch, words[1:])) else [" ".join(words)]


def _label_column(path: Path, headings: list[str], columns: list[tuple[str, ...]]) -> int:
    found = [n for n, text in enumerate(headings) if LABEL_HEADING.fullmatch(text)]
    found = [n for n in found if headings[n].lower() in ("label", "class", "target")] or found
    filled = [n for n, cells in enumerate(columns) if any(cells)]
    if not found and len(filled) <= 2:
        found = [n for n in filled if not (_is_file(columns[n][0]) or NAME_HEADING.fullmatch(headings[n]))]
        found = found[-1:]
    if len(found) != 1:
        raise SquashError(f"{path}: cannot tell which column has the labels; head that one alone 'label'")
    return found[0]


def _order(
    path: Path, columns: list[tuple[str, tuple[str, ...]]], images: Sequence[str], headed: bool
) -> Sequence[int]:
    """Each image's row: by the column that names the images, and in order if there is none."""
    stems = () if isinstance(images, Numbered) else tuple(_parts(name)[-1] for name in images)

    def named(cells: Sequence[str]) -> int:
        return len(set(stems) & {_parts(cell)[-1] for cell in cells})

    keys = [column for column in columns if any(map(_is_file, column[1]))]
    keys += [column for column in columns if NAME_HEADING.fullmatch(column[0])]
    first = [column for column in columns if not (headed and INDEX_HEADING.fullmatch(column[0]))][:1]
    keys += columns if len(columns) == 1 else [key for key in first if 2 * named(key[1]) > len(images)]
    if not keys:
        return range(len(images))
    heading, cells = keys[0]
    counts = [tuple(str(start + n) for n in range(len(images))) for start in (0, 1)]
    # A running number gives the order only where it cannot be a name, as 1, 2, 3 could for 1.png, 10.png.
    if cells in counts and named(cells) < len(images):
        is_plain = not NAME_HEADING.fullmatch(heading) and (stems in counts or not named(cells))
        if is_plain or not stems or (headed and INDEX_HEADING.fullmatch(heading)):
            return range(len(images))
    return _by_name(path, cells, images)


def _by_name(path: Path, names: Sequence[str], images: Sequence[str]) -> list[int]:
    """Each image's row, by the shortest ending of the paths that tells all images apart."""
    whole = any(map(_is_file, names))
    actual = [_parts(image, whole) for image in images]
    depths = range(1, max(map(len, actual)) + 1)
    depth = next((n for n in depths if len({parts[-n:] for parts in actual}) == len(actual)), None)
    if depth is None:
        raise SquashError(f"{path} cannot be matched by name, because two images have the same one")
    rows = {_parts(name, whole)[-depth:]: row for row, name in enumerate(names)}
    for image, parts in zip(images, actual, strict=True):
        if parts[-depth:] not in rows:
            raise SquashError(
                f"{path} has no label for {image}: the column that begins {names[0][:40]!r} lacks it. "
                "To take the rows in order, remove that column"
            )
    return [rows[parts[-depth:]] for parts in actual]


def _parts(name: str, with_extension: bool = False) -> tuple[str, ...]:
    if _is_file(name) and not with_extension:
        name = name.rpartition(".")[0]
    return tuple(map(spelling, PurePosixPath(name.replace("\\", "/")).parts or [""]))


def _is_file(cell: str) -> bool:
    return cell.lower().endswith(SUFFIXES)


def _is_value(cell: str) -> bool:
    return _is_file(cell) or bool(NUMBER.fullmatch(cell))
