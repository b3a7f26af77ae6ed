"""Choosing by name on the command line."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Protocol

from squash_model.errors import SquashError


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


def pick_names(names: Sequence[str], patterns: Sequence[str] | None) -> list[str]:
    """The names that match any shell-style pattern, or all if there is none. Each pattern must match."""
    for pattern in patterns or ():
        if not any(fnmatchcase(name, pattern) for name in names):
            raise SquashError(f"nothing is named {pattern!r}; the names are {', '.join(names)}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]


def pick[Named: _HasName](items: Sequence[Named], patterns: Sequence[str] | None) -> list[Named]:
    chosen = pick_names([item.name for item in items], patterns)
    return [item for item in items if item.name in chosen]
