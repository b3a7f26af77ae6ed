"""Synthesise a compiled design, or with no folder every module of the library."""

import argparse
import json
from pathlib import Path
from typing import Any

from squash_model import targets
from squash_model.errors import SquashError
from squash_model.files import discard, write_whole

from .. import arguments

_DESIGN_ONLY = ("device", "pins", "package", "top", "dsp")
_LIBRARY_FILE = "library.json"
_LIBRARY_ONLY = ("module", "cluster")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", nargs="?", type=Path, metavar="DIR", help="a folder from squash compile")
    parser.add_argument(
        "--family", action="append", help=f"{', '.join(targets.FAMILIES)}; the library takes several"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--seeds",
        type=int,
        metavar="N",
        help="place and route N times and take the median; 0 for area alone (default: 3, or 1 for a design)",
    )
    parser.add_argument("-o", "--out", type=Path, default=Path("build/synth"), help="the folder for results")
    design = parser.add_argument_group("for a design")
    design.add_argument("--device", metavar="NAME", help="place and route for this part, such as up5k or 85f")
    design.add_argument(
        "--pins", type=Path, metavar="FILE", help="a .pcf, .lpf or .cst file: write a bitstream"
    )
    design.add_argument("--top", metavar="FILE", help="your own top: a Verilog file, or a module in files.f")
    design.add_argument("--package", help="the part's package by nextpnr's name, such as sg48 or CABGA256")
    design.add_argument("--dsp", action="store_true", help="allow DSP blocks, as --device does")
    library = parser.add_argument_group("for the library")
    library.add_argument(
        "--module", action="append", metavar="NAME", help="only this module; * is a wildcard"
    )
    arguments.add_cluster(library)


def run(args: argparse.Namespace) -> int:
    from tabulate import tabulate

    discard(*_earlier_results(args))
    if args.seeds is not None and args.seeds < 0:
        raise SquashError(f"--seeds must not be negative, and is {args.seeds}")
    for option in _LIBRARY_ONLY if args.design else _DESIGN_ONLY:
        if getattr(args, option):
            raise SquashError(f"--{option} is {'not' if args.design else 'only'} for a design's folder")
    result, file = _design(args) if args.design else _library(args)
    text = json.dumps(result, indent=1)
    write_whole(file, (text + "\n").encode())
    if args.json:
        print(text)
    else:
        print(tabulate(result["rows"], "keys", missingval="-", intfmt=","), "", result["summary"], sep="\n")
        print("Wrote", " and ".join(filter(None, [str(file), result.get("bitstream")])))
    return 0


def _earlier_results(args: argparse.Namespace) -> list[Path]:
    """What this run will write again. A design that no longer opens loses its results for every family."""
    from ..design import Design
    from ..synthesis.design import family_for, result_file

    if not args.design:
        return [args.out / _LIBRARY_FILE]
    if args.device:
        names = [targets.device(args.device).name]
    elif args.family:
        names = [targets.family(args.family[0]).name]
    else:
        try:
            names = [family_for(Design.open(args.design))]
        except SquashError:
            names = list(targets.FAMILIES)
    return [result_file(args.design, name, ".json", args.out) for name in names]


def _library(args: argparse.Namespace) -> tuple[dict[str, Any], Path]:
    from squash_tb.signoff.names import pick_names

    from ..measured import library_digest
    from ..synthesis import sweep

    modules = pick_names(sweep.modules(), [f"sq_{name.removeprefix('sq_')}" for name in args.module or ()])
    families = [targets.family(name).name for name in args.family or targets.FAMILIES]
    records = sweep.sweep(modules, families, 3 if args.seeds is None else args.seeds, args.cluster)
    summary = "Area is with default parameters; Fmax is with PIPELINE = 1 where a module has it"
    result = {
        "summary": summary,
        "digest": library_digest(),
        "rows": sweep.table(records),
        "records": records,
    }
    return result, args.out / _LIBRARY_FILE


def _design(args: argparse.Namespace) -> tuple[dict[str, Any], Path]:
    from ..synthesis import design

    if len(args.family or ()) > 1:
        raise SquashError("a design takes one --family at a time")
    family, seeds = args.family[0] if args.family else None, 1 if args.seeds is None else args.seeds
    options = {name: getattr(args, name) for name in (*_DESIGN_ONLY, "out")}
    result = design.synth(args.design, family, seeds=seeds, **options)
    result |= {"summary": design.summary(result), "rows": design.table(result)}
    return result, design.result_file(args.design, result.get("device", result["family"]), ".json", args.out)
