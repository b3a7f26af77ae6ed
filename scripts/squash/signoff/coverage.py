"""Line and toggle coverage of each RTL file, by Verilator, merged over the cases."""

import re
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from squash_model import rtl
from squash_tb.launcher import Options
from squash_tb.parallel import run_all

from .case import Case
from .outcome import Outcome

WAIVERS = Path(__file__).with_name("waivers.toml")
MARKS = {"line": 1.0, "toggle": 0.95}
_LISTED = 12  # of a file's missed points


@dataclass(frozen=True, order=True)
class Point:
    """A block or branch of statements, or one bit of a signal. Every instance of a module shares it."""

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
    match: str  # a regular expression for a toggle's signal and bit, or for a line's text
    reason: str

    def covers(self, point: Point, source: Sequence[str]) -> bool:
        if (point.file, point.kind) != (self.file, self.kind):
            return False
        return bool(re.search(self.match, point.name if self.kind == "toggle" else source[point.line - 1]))


def read_counts(file: Path) -> Counter[tuple[Point, str]]:
    """A coverage.dat's counts, by point and, for a toggle, direction."""
    counts: Counter[tuple[Point, str]] = Counter()
    for record, count in re.findall(r"(?m)^C '(.*)' (\d+)$", file.read_text()):
        fields = dict(field.split("\x02", 1) for field in record.split("\x01")[1:])
        kind = "toggle" if fields["page"].startswith("v_toggle") else "line"
        name, _, direction = fields["o"].partition(":")
        counts[Point(Path(fields["f"]).name, int(fields["l"]), kind, name, int(fields["n"])), direction] += (
            int(count)
        )
    return counts


def _measure(options: Options, case: Case) -> Counter[tuple[Point, str]]:
    counts: Counter[tuple[Point, str]] = Counter()
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        for drive in case.drives:
            case.play(drive, replace(options, simulator="verilator", coverage=True, out=Path(folder)))
        for file in Path(folder).rglob("*.dat"):
            counts.update(read_counts(file))
    return counts


def check(
    cases: Sequence[Case], options: Options, files: Iterable[str] | None = None, cluster: str | None = None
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
    waivers = [Waiver(**entry) for entry in tomllib.loads(WAIVERS.read_text()).get("waiver", [])]
    simulated = {name for case in cases for name in case.dut.files}
    rows, problems, waived_rows = [], [], []
    totals: Counter[str] = Counter()
    for name in sorted(library if files is None else files):
        source = library[name].read_text().splitlines()
        waived: set[Point] = set()
        for waiver in (each for each in waivers if each.file == name):
            excused = {point for point in points[name] & missed if waiver.covers(point, source)}
            waived |= excused
            waived_rows.append(
                {"file": name, "match": waiver.match, "points": len(excused), "reason": waiver.reason}
            )
            problems += [f"{name}: the waiver of {waiver.match!r} excuses nothing"] * (not excused)
        problems += [f"{name} is in no case"] * (name not in simulated)
        row: dict[str, object] = {"file": name}
        for kind, mark in MARKS.items():
            counted = {point for point in points[name] - waived if point.kind == kind}
            gaps = sorted(counted & missed)
            totals.update({f"{kind}s": len(counted), f"{kind}s_covered": len(counted) - len(gaps)})
            share = 1 - len(gaps) / max(len(counted), 1)
            row |= {f"{kind}s": len(counted), f"{kind} %": round(100 * share, 1) if counted else None}
            if share < mark:
                listed = ", ".join(f"{point.name} (line {point.line})" for point in gaps[:_LISTED])
                problems.append(f"{name}: {kind} coverage is {share:.1%}, below {mark:.0%}. Missed: {listed}")
        totals["waived"] += len(waived)
        rows.append(row | {"waived": len(waived)})

    summary = ", ".join(f"{totals[f'{kind}s_covered']:,} of {totals[f'{kind}s']:,} {kind}s" for kind in MARKS)
    summary += f" covered in {len(rows)} files, with {totals['waived']} waived"
    return Outcome("coverage", summary, rows, problems, dict(totals), {"waivers": waived_rows})
