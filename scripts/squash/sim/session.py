"""Runs what `squash sim` was asked for, and writes the table, the JSON and the report."""

import argparse
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from squash_model import paths
from squash_model.errors import SquashError
from squash_model.files import discard, write_whole
from squash_tb import processes, tools
from squash_tb.options import Options
from squash_tb.simulators import PROGRAMS

from .. import measured
from ..report import Result, write_report
from ..scores import summary_rows, summary_table
from .datapath import Job, simulate_datapath
from .units import NAMES, report_sections, simulate_units, unit_table

DATAPATH = "cnn3"
_PRINTED_CLASSES = 12


def simulate(args: argparse.Namespace) -> int:
    """0 if every output equals the model's."""
    discard(args.out / "results.json", args.out / "report.html")
    unit = args.unit and args.unit.removeprefix("sq_")
    if unit and unit not in (*NAMES, DATAPATH):
        raise SquashError(f"unknown unit {args.unit!r}: choose from {', '.join([*NAMES, DATAPATH])}")
    if unit in NAMES and args.images:
        raise SquashError(f"{unit} takes no images: they are for {DATAPATH}")
    options = Options(args.sim, args.waves, seed=args.seed, out=args.out)
    small = (args.size or ("small" if args.sim == "icarus" else "full")) == "small"
    model, images = args.model or paths.EXAMPLES / "cifar10.onnx", args.images or paths.EXAMPLES / "photos"
    job = None
    if unit not in NAMES:
        job = Job.open(model, images, args.labels, args.fit, args.first, args.limit, small)
    facts = {"simulator": args.sim, "version": tools.version(PROGRAMS[args.sim]), "seed": args.seed}

    report: Result = {"title": "squash sim", "checks": [], "facts": facts}
    earlier_runs = measured.sections()
    report["area"], report["coverage"] = earlier_runs["area"], earlier_runs["coverage"]
    units, datapath = _run(args, unit, job, options, report)

    named = [(row["unit"], row) for row in units]
    if datapath:
        named.append((DATAPATH, datapath))
    failures = [f"{name}: {row['failure']}" for name, row in named if row["mismatches"]]
    notes = _notes(job, own_photos=not args.images) if job else []
    result = {"passed": not failures, **facts, "units": units, "datapath": datapath or None, "notes": notes}

    report["checks"] = [
        {"name": f"{name} equals its model", "passed": not row["mismatches"], "detail": row["failure"] or ""}
        for name, row in named
    ]
    report["notes"] = notes
    sections = report_sections(units, args.out)
    report["curves"], report["tables"] = sections["curves"], sections["tables"]
    if datapath:
        report["tables"] = [*sections["tables"], {"title": "sq_cnn3", "rows": summary_rows(datapath)}]
    write_report(report, args.out / "report.html")
    write_whole(args.out / "results.json", (json.dumps(result, indent=1) + "\n").encode())

    tables = [unit_table(units)] if units else []
    if datapath:
        tables.append(_datapath_table(datapath))
    print("\n\n".join(tables), *notes, sep="\n")
    print(f"\n{'FAIL' if failures else 'PASS'} on {args.sim}, seed {args.seed}. See {args.out}/report.html")
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    return int(bool(failures))


def _run(
    args: argparse.Namespace, unit: str | None, job: Job | None, options: Options, report: Result
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The units' rows and the datapath's figures. The units run while the datapath builds."""
    with processes.threads(1) as background:
        units, datapath = None, {}
        if unit != DATAPATH:
            for_units = replace(options, replay=_replay(args, unit="{unit}"))
            units = background.submit(simulate_units, [unit] if unit else None, for_units, args.out)
        if job:
            size = "full" if job.tail else "small"
            replay = _replay(args, unit=DATAPATH, size=size, first="{first}", limit="{limit}")
            datapath = simulate_datapath(job, replace(options, replay=replay), report, args.cluster)
        return units.result() if units else [], datapath


def _replay(args: argparse.Namespace, **settings: str) -> str:
    """The command for one part of this run, with waves."""
    given = {"sim": args.sim, "seed": args.seed}
    if settings["unit"] == DATAPATH:
        given |= {name: getattr(args, name) for name in ("images", "model", "fit") if getattr(args, name)}
    words = {name: shlex.quote(str(value)) for name, value in given.items()} | settings
    if Path.cwd().resolve() == paths.CHECKOUT:
        return " ".join(
            ["make sim", *(f"{name.upper()}={value}" for name, value in words.items()), "WAVES=1"]
        )
    words["out"] = shlex.quote(str(args.out))
    return " ".join(["squash sim", *(f"--{name} {value}" for name, value in words.items()), "--waves"])


def _notes(job: Job, own_photos: bool) -> list[str]:
    notes = [f"Images: {job.images.note}."] if job.images.note else []
    if job.tail is None:
        notes.append("This is the network's first few channels, which classify nothing.")
    elif own_photos:  # Each is named for what it shows.
        strangers = [name for name in job.images.names if Path(name).stem not in (job.model.classes or ())]
        if strangers:
            notes.append(f"Of no class that the network knows: {', '.join(strangers)}.")
    return notes


def _datapath_table(datapath: dict[str, Any]) -> str:
    lines = [f"sq_cnn3 on {datapath['shape']} images, channels {', '.join(map(str, datapath['channels']))}"]
    lines.append(summary_table(datapath))
    lines += [
        f"{ascii(row['image'])[1:-1]}: {row['class']}" for row in datapath["predictions"][:_PRINTED_CLASSES]
    ]
    return "\n".join(lines)
