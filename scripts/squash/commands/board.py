"""Write a bitstream that puts a design behind a board's serial port."""

import argparse
import json
from pathlib import Path

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", type=Path, metavar="DIR", help="a folder from squash compile")
    parser.add_argument("--board", required=True, metavar="NAME", help=arguments.BOARD_HELP)
    parser.add_argument(
        "-o", "--out", type=Path, default=Path("build/board"), metavar="FOLDER", help="for the bitstream"
    )
    parser.add_argument(
        "--clock", type=float, metavar="MHZ", help="the highest to try, in place of the board's"
    )
    parser.add_argument("--flash", action="store_true", help="write it to the board, with openFPGALoader")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the summary")


def run(args: argparse.Namespace) -> int:
    from ..boards.building import board

    result = board(args.design, args.board, args.out, clock_mhz=args.clock, flash=args.flash)
    summary = (
        "Wrote {bitstream}: it runs at {clock_mhz:.4g} MHz, where nextpnr allows {fmax_mhz:.4g}, "
        "with its link at {baud:,} baud"
    ).format(**result)
    print(json.dumps(result, indent=1) if args.json else summary + "\nFlashed it" * args.flash)
    return 0
