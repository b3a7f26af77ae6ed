"""What each check hands back, and how it is shown and kept."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabulate import tabulate

from squash_model.files import write_whole

from .measured import library_digest


@dataclass(frozen=True)
class Outcome:
    """A check passes if it has no `problems`."""

    check: str
    summary: str
    rows: list[dict[str, Any]]
    problems: list[str]
    figures: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # further ones, by title

    def as_json(self) -> dict[str, Any]:
        head = {"check": self.check, "passed": not self.problems, "summary": self.summary}
        head |= {"digest": library_digest()}
        return {**head, **self.figures, "rows": self.rows, **self.tables, "problems": self.problems}

    def finish(self, out: Path) -> int:
        """Print the table and the verdict, write the JSON into `out`, and return the exit status."""
        file = out / f"{self.check}.json"
        write_whole(file, (json.dumps(self.as_json(), indent=1) + "\n").encode())
        for title, rows in {self.check: self.rows, **self.tables}.items():
            if rows:
                print(title.capitalize(), tabulate(rows, "keys", missingval="-", intfmt=","), "", sep="\n")
        for problem in self.problems:
            print(problem, end="\n\n")
        print(f"{'FAIL' if self.problems else 'PASS'}: {self.summary} ({file})")
        return 1 if self.problems else 0
