"""Check a design's RTL against its model, and both against the float network."""

import argparse
import json
import sys
from pathlib import Path

from .. import arguments, image_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", type=Path, metavar="DIR", help="a folder from squash compile")
    parser.add_argument("--images", required=True, help=image_options.IMAGES_HELP)
    image_options.add_simulation(parser)
    parser.add_argument("--engine", help="board, to check a board in place of a simulation")
    arguments.add_board(parser)
    marks = parser.add_argument_group("in place of the default marks, against the float network")
    marks.add_argument("--max-error", type=float, metavar="E", help="of any output value, in its own units")
    marks.add_argument("--max-loss", type=float, metavar="POINTS", help="of top-1")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("-o", "--out", type=Path, default=Path("build/verify"), help="the folder for results")


def run(args: argparse.Namespace) -> int:
    from ..scores import summary_table
    from ..verifying import verify

    names: tuple[str, ...] = (
        "max_error",
        "max_loss",
        "fit",
        "first",
        "limit",
        "seed",
        "waves",
        "out",
        "cluster",
    )
    names += ("engine", "board", "port")
    settings = {name: getattr(args, name) for name in names}
    result = verify(args.design, args.images, args.labels, simulator=args.sim, **settings)
    if args.json:
        print(json.dumps(result, indent=1))
    else:
        print("\n".join([summary_table(result), *result["notes"], f"Report: {args.out / 'report.html'}"]))
        print("PASS" if result["passed"] else "FAIL")
    if result["failure"]:
        print(f"error: {result['failure']}", file=sys.stderr)
    return 0 if result["passed"] else 1
