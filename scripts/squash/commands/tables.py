"""Write the precise units' tables again, or search for smaller ones."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tune",
        nargs="*",
        type=int,
        metavar="LABEL",
        help="find new shapes and seeds for these tables, or all: OUT_FRAC, plus 100 for the derivative",
    )
    parser.add_argument("--seeds", type=int, default=200, help="searches for each shape, when tuning")
    parser.add_argument("--syntheses", type=int, default=4, help="tables to synthesise, when tuning")
    parser.add_argument(
        "-o", "--out", type=Path, default=Path("build/tables"), help="the folder for the files"
    )


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from squash_model.errors import SquashError
    from squash_model.files import write_whole
    from squash_model.units.pieces import shipped

    from ..tables import search, tune, writer

    labels = [curve.key for curve in tune.CURVES]
    chosen = labels if args.tune == [] else args.tune or []
    if unknown := [label for label in chosen if label not in labels]:
        raise SquashError(f"there is no table {unknown[0]}: choose from {', '.join(map(str, labels))}")
    if min(args.seeds, args.syntheses) < 1:
        raise SquashError("--seeds and --syntheses must be at least 1")
    tables = [
        tune.tune(curve, args.seeds, args.syntheses)
        if curve.key in chosen
        else search.repeat(shipped()[curve])
        for curve in tqdm(tune.CURVES, "tables", disable=None, leave=False)
    ]
    args.out.mkdir(parents=True, exist_ok=True)
    for name, text in writer.files(tables).items():
        write_whole(args.out / name, text.encode())
        print(args.out / name)
    return 0
