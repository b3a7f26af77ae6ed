"""Score your own Verilog for a function against numpy, with no wrapper."""

import argparse
import json
import sys
from pathlib import Path

from squash_model.errors import SquashError

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="sources, data files, or a .f list")
    add("--function", required=True, help="a name such as sigmoid or gelu, or FILE.py:NAME")
    add("--in", dest="in_format", required=True, metavar="FORMAT", help="of the input: Qm.n or UQm.n")
    add("--out", dest="out_format", required=True, metavar="FORMAT", help="of the output")
    add("--between", nargs=2, type=float, metavar=("LOW", "HIGH"), help="keep to these input values")
    add("--max-error", type=float, metavar="E", help="fail if the absolute error is ever greater")
    add("--saturate", action="store_true", help="clip the function to the output's range")
    add(
        "--synth",
        nargs="?",
        const="ice40",
        metavar="FAMILY",
        help="set its area beside ours (default: ice40)",
    )
    add("--json", action="store_true", help="print JSON in place of the table")
    add("-o", "--folder", type=Path, default=Path("build/score"), help="the folder for results")

    add = parser.add_argument_group("what cannot be found from the files").add_argument
    add("--top", metavar="MODULE")
    add("--tie", action="append", default=[], metavar="PORT=VALUE", help="hold an input at a constant")
    add("--port", action="append", default=[], metavar="ROLE=NAME", help="such as y=result or clock=phi")
    add("-P", "--parameter", action="append", default=[], metavar="NAME=VALUE", help="of the top")
    add("-I", "--include", action="append", default=[], metavar="FOLDER", help="look here for files too")
    add("-D", "--define", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    add("--latency", type=int, metavar="CLOCKS", help="take each output this long after its input")
    add("--hold", type=int, metavar="CLOCKS", help="hold each input this long")

    parser.add_argument("--sim", default="verilator", help="verilator (the default) or icarus")
    arguments.add_seed(parser)
    parser.add_argument("--waves", action="store_true", help="write FST waves of the whole run")
    parser.add_argument(
        "--timeout",
        type=float,
        default=15,
        metavar="SECONDS",
        help="for which simulated time may stand still",
    )


def run(args: argparse.Namespace) -> int:
    from squash_model.files import discard

    from ..scoring import score
    from ..scoring.results import RESULT_FILES, in_words

    discard(*(args.folder / name for name in RESULT_FILES))
    names = (
        "top",
        "between",
        "max_error",
        "include",
        "latency",
        "hold",
        "saturate",
        "synth",
        "seed",
        "waves",
    )
    result = score(
        args.files,
        args.function,
        args.in_format,
        args.out_format,
        ties=_pairs("--tie PORT=VALUE", args.tie),
        ports=_pairs("--port ROLE=NAME", args.port),
        parameters=_pairs("--parameter NAME=VALUE", args.parameter),
        defines=args.define,
        simulator=args.sim,
        timeout=args.timeout,
        out=args.folder,
        **{name: getattr(args, name) for name in names},
    )
    if args.json:
        print(json.dumps(result, indent=1))
    else:
        print(f"{in_words(result)}\n\nReport: {args.folder / 'report.html'}")
        if args.max_error is not None or not result["passed"]:
            print("PASS" if result["passed"] else "FAIL")
    if result["failure"]:
        print(f"error: {result['failure']}", file=sys.stderr)
    return 0 if result["passed"] else 1


def _pairs(form: str, words: list[str]) -> dict[str, str]:
    pairs = [word.partition("=") for word in words]
    if wrong := [name for name, sign, _ in pairs if not sign]:
        raise SquashError(f"write {form}, not {wrong[0]!r}")
    return {name: value for name, _, value in pairs}
