"""Tables for a report, from those earlier runs whose RTL is still today's."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squash_model import rtl

if TYPE_CHECKING:
    from .design import Design
    from .report.result import Table

BUILD = Path("build")


def library_digest() -> str:
    """Changes whenever any file under rtl/ does."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in rtl.library().values())).hexdigest()


def tables(pattern: str, digest: str, build: Path = BUILD) -> list[Table]:
    """The tables of the JSON results that match `pattern` and were made from the RTL with this `digest`."""
    found: list[Table] = []
    for file in sorted(build.glob(pattern)):
        try:
            result = json.loads(file.read_bytes())
        except ValueError:
            continue
        if isinstance(result, dict) and result.get("digest") == digest:
            found.append({"title": file.stem.capitalize(), "rows": result["rows"], "note": result["summary"]})
    return found


def sections(design: Design | None = None, build: Path = BUILD) -> dict[str, Any]:
    """A report's `area`, of `design` or of the library, and the library's `coverage`."""
    library = library_digest()
    area = tables("synth/*.json", design.dut.digest if design else library, build)
    return {"area": area, "coverage": tables("coverage/coverage.json", library, build)}
