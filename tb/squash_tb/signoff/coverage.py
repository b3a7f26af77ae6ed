"""Toggle and line coverage of each RTL file, by Verilator, merged over the cases."""

import re
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from squash_model import rtl
from squash_tb.cases.case import StreamCase
from squash_tb.launcher import Options
from squash_tb.parallel import run_all

from .names import pick_names
from .outcome import Outcome

WAIVERS = Path(__file__).with_name("waivers.toml")
MARKS = {"toggle": 0.95, "line": 1.0}
_LISTED = 12  # of a file's missed points


@dataclass(frozen=True, order=True)
class Point:
    """A block or branch of statements, or one bit of a signal. All instances of it count as one."""

    file: str
    line: int
    kind: str  # "line" or "toggle"
    name: str  # for a toggle, the signal and its bit
    column: int


@dataclass(frozen=True)
class Waiver:
    """Points that cannot be reached, and why."""

    file: str
    kind: str
    match: str  # a regular expression for a toggle's signal and bit, or for the function that a line is in
    reason: str

    def covers(self, point: Point, source: Sequence[str]) -> bool:
        if point.kind != self.kind or not fnmatchcase(point.file, self.file):
            return False
        return bool(
            re.search(self.match, point.name if self.kind == "toggle" else _function(source, point.line))
        )


def _function(source: Sequence[str], line: int) -> str:
    """The name of the function that holds a line, if any does."""
    before = "\n".join(source[:line]).rpartition("endfunction")[2]
    found = re.search(r"(?m)^\s*function\b[^(;]*?(?:\[.*\])?\s(\w+)\s*\(", before)
    return found[1] if found else ""


def read_counts(file: Path) -> Counter[tuple[Point, str]]:
    """A coverage.dat's counts, by point and, for a toggle, direction."""
    counts: Counter[tuple[Point, str]] = Counter()
    for record, count in re.findall(r"(?m)^C '(.*)' (\d+)$", file.read_text()):
        fields = dict(field.split("\x02", 1) for field in record.split("\x01")[1:])
        kind = "toggle" if fields["page"].startswith("v_toggle") else "line"
        name, _, direction = fields["o"].rpartition(".")[2].partition(":")  # without its generate scope
        counts[Point(Path(fields["f"]).name, int(fields["l"]), kind, name, int(fields["n"])), direction] += (
            int(count)
        )
    return counts


def _measure(options: Options, case: StreamCase) -> Counter[tuple[Point, str]]:
    counts: Counter[tuple[Point, str]] = Counter()
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        replay = f"squash regress --seed {options.seed} --only directed-{case.name} --waves"
        options = replace(options, simulator="verilator", coverage=True, out=Path(folder), replay=replay)
        for drive in case.drives:
            case.play(drive, options)
        for file in Path(folder).rglob("*.dat"):
            counts.update(read_counts(file))
    return counts


def check(
    cases: Sequence[StreamCase],
    options: Options,
    files: Sequence[str] | None = None,
    cluster: str | None = None,
) -> Outcome:
    """Hold `files`, by default all of the library's, to the marks. A bit must both rise and fall."""
    counts: Counter[tuple[Point, str]] = Counter()
    for measured in run_all(partial(_measure, options), cases, cluster=cluster, progress="cases"):
        counts.update(measured)
    points: dict[str, set[Point]] = defaultdict(set)
    for point, _ in counts:
        points[point.file].add(point)
    missed = {point for (point, _), count in counts.items() if not count}

    library = {file.name: file for file in rtl.library().values()}
    names = pick_names(sorted(library), files)
    waivers = [Waiver(**entry) for entry in tomllib.loads(WAIVERS.read_text())["waiver"]]
    simulated = {name for case in cases for name in case.dut.files}
    problems = [f"{name} is in no case" for name in names if name not in simulated]
    rows, excused = [], Counter[Waiver]()
    totals: Counter[str] = Counter()
    for name in names:
        source = library[name].read_text().splitlines()
        waived = {
            point: each for point in points[name] & missed for each in waivers if each.covers(point, source)
        }
        excused.update(waived.values())
        row: dict[str, object] = {"file": name}
        for kind, mark in MARKS.items():
            counted = {point for point in points[name] - waived.keys() if point.kind == kind}
            gaps = sorted(counted & missed)
            totals.update({f"{kind}s": len(counted), f"{kind}s_covered": len(counted) - len(gaps)})
            share = 1 - len(gaps) / max(len(counted), 1)
            row |= {f"{kind}s": len(counted), f"{kind} %": round(100 * share, 1) if counted else None}
            if share < mark:
                listed = ", ".join(f"{point.name} (line {point.line})" for point in gaps[:_LISTED])
                problems.append(f"{name}: {kind} coverage is {share:.1%}, below {mark:.0%}. Missed: {listed}")
        rows.append(row | {"waived": len(waived)})
    due = [each for each in waivers if not files or each.file in names]
    problems += [
        f"{each.file}: the waiver of {each.match!r} excuses nothing" for each in due if not excused[each]
    ]

    without_lines = sum(not row["lines"] for row in rows)
    summary = (
        f"{totals['toggles_covered']:,} of {totals['toggles']:,} toggles covered in {len(rows)} files, "
        f"and {totals['lines_covered']:,} of {totals['lines']:,} line points "
        f"({without_lines} files have none); {excused.total():,} more points are waived"
    )
    figures = {**totals, "files_without_lines": without_lines, "waived": excused.total()}
    used = [
        {"file": each.file, "points": excused[each], "reason": each.reason}
        for each in waivers
        if excused[each]
    ]
    return Outcome("coverage", summary, rows, problems, figures, {"waivers": used})
