"""What each check hands back."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """A check passes if it has no `problems`."""

    check: str
    summary: str
    rows: list[dict[str, Any]]
    problems: list[str]
    figures: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # further ones, by title
