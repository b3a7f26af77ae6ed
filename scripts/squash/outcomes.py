"""Shows a sign-off check's outcome, and keeps it as JSON."""

import json
from pathlib import Path

from tabulate import tabulate

from squash_model.files import write_whole
from squash_tb.signoff.outcome import Outcome

from .measured import library_digest


def publish(outcome: Outcome, out: Path) -> int:
    """Print the tables and the verdict, write the JSON into `out`, and return the exit status."""
    record = {
        "check": outcome.check,
        "passed": not outcome.problems,
        "summary": outcome.summary,
        "digest": library_digest(),
        **outcome.figures,
        "rows": outcome.rows,
        **outcome.tables,
        "problems": outcome.problems,
    }
    file = out / f"{outcome.check}.json"
    write_whole(file, (json.dumps(record, indent=1) + "\n").encode())
    for title, rows in {outcome.check: outcome.rows, **outcome.tables}.items():
        if rows:
            print(title.capitalize(), tabulate(rows, "keys", missingval="-", intfmt=","), "", sep="\n")
    for problem in outcome.problems:
        print(problem, end="\n\n")
    print(f"{'FAIL' if outcome.problems else 'PASS'}: {outcome.summary} ({file})")
    return 1 if outcome.problems else 0
