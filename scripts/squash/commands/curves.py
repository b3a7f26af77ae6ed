"""Draw the learning curves of training runs."""

import argparse
from pathlib import Path

from squash_model.errors import SquashError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", nargs="+", type=Path, metavar="RECORD.json", help="from squash train")
    parser.add_argument("-o", "--output", type=Path, default=Path("build/train/curves.png"), metavar="PNG")


def run(args: argparse.Namespace) -> int:
    from ..training.curves import draw_curves, read_curve

    if args.output.suffix.lower() != ".png":
        raise SquashError(f"{args.output} must end in .png")
    draw_curves([read_curve(record) for record in args.records], args.output)
    print(f"wrote {args.output}")
    return 0
