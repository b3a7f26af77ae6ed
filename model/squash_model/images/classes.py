"""From class names and numbers to a network's output indices."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np

from ..errors import SquashError
from .tables import NUMBER

MAX_LABEL = 999_999

Labels = tuple[np.ndarray, list[str] | None]  # a number for each image, and the names of those numbers


def spelling(name: str) -> str:
    """One spelling for all the cases and Unicode forms of a name, and for a number's leading zeros."""
    name = normalize("NFKC", name).casefold()
    return (name.lstrip("0") or "0") if name.isdecimal() else name


def strangers(names: Iterable[str], classes: Sequence[str] | None) -> list[str]:
    """The distinct names that are not among the classes."""
    listed = set(map(spelling, classes or ()))
    return [name for name in dict.fromkeys(names) if spelling(name) not in listed]


def number_classes(origin: str, names: Sequence[str], listed: Sequence[str] | None) -> Labels:
    """Each name's place in the network's list. With no list, numbers are their own, and words follow them."""
    distinct = {spelling(name): normalize("NFC", name) for name in reversed(dict.fromkeys(names))}
    numbered = [int(key) for key in distinct if key.isdecimal() and len(key) <= len(str(MAX_LABEL))]
    own = [str(number) for number in range(max(numbered, default=-1) + 1)]
    own += sorted(strangers(distinct.values(), own))
    unknown = strangers(names, listed)
    if not listed:
        classes = own
    elif not unknown:
        classes = list(listed)
    elif len(numbered) == len(distinct) and len(own) <= len(listed) and not any(map(str.isdecimal, listed)):
        return np.array([int(spelling(name)) for name in names], np.int64), list(listed)
    elif not numbered and list(listed) == [str(number) for number in range(len(own))]:
        classes = own  # A list of bare indices names nothing.
    else:
        shown = ", ".join(listed[:12]) + (", ..." if len(listed) > 12 else "")
        raise SquashError(f"{origin} has {unknown[0][:40]!r}, which is not one of the classes: {shown}")
    places = {spelling(name): place for place, name in enumerate(classes)}
    return np.array([places[spelling(name)] for name in names], np.int64), classes


def as_labels(origin: str, values: np.ndarray, listed: Sequence[str] | None) -> Labels:
    """Labels given as numbers, or as text that holds numbers or class names."""
    if values.dtype.kind == "U":
        cells = values.tolist()
        words = [cell for cell in cells if not NUMBER.fullmatch(cell)]
        if words and strangers(cells, listed) and len(words) < len(cells) / 2:
            raise SquashError(f"{origin} has {words[0][:40]!r} among its numbers")
        if words:
            return number_classes(origin, cells, listed)
        values = np.array([float(cell.replace(",", ".")) for cell in cells])
    good = (values >= 0) & (values <= MAX_LABEL) & (values == np.round(values.astype(float)))
    if not good.all():
        raise SquashError(f"{origin} has the label {values[~good][0]:g}; labels are whole numbers from 0")
    return values.astype(np.int64), None
