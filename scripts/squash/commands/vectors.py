"""Write the beats on a design's ports as hex, for your own testbench or firmware."""

import argparse
from pathlib import Path

from .. import image_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", type=Path, metavar="DIR", help="a folder from squash compile")
    parser.add_argument("--images", required=True, help=image_options.IMAGES_HELP)
    parser.add_argument(
        "-o", "--out", type=Path, required=True, metavar="FOLDER", help="for input.hex and output.hex"
    )
    image_options.add_fit(parser)
    image_options.add_range(parser)


def run(args: argparse.Namespace) -> int:
    from ..beats import INPUT_FILE, OUTPUT_FILE, vectors

    counts = vectors(args.design, args.images, args.out, fit=args.fit, first=args.first, limit=args.limit)
    print(
        f"Wrote {counts['frames']:,} frame(s): each is {counts['input_beats']:,} beat(s) in "
        f"{args.out / INPUT_FILE} and {counts['output_beats']:,} in {args.out / OUTPUT_FILE}"
    )
    return 0
