"""Write the activation units' tables again, or search for smaller ones."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tune",
        nargs="*",
        type=int,
        metavar="LABEL",
        help="search afresh for these tables, or all; docs/activation.md lists the labels",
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
    from squash_model.units import pieces
    from squash_model.units import shipped as library

    from ..tables import search, shipped, tune, writer

    labels = [curve.key for curve in tune.CURVES] + shipped.LABELS
    chosen = labels if args.tune == [] else args.tune or []
    if unknown := [label for label in chosen if label not in labels]:
        raise SquashError(f"there is no table {unknown[0]}: choose from {', '.join(map(str, labels))}")
    if min(args.seeds, args.syntheses) < 1:
        raise SquashError("--seeds and --syntheses must be at least 1")
    tables = [
        tune.tune(curve, args.seeds, args.syntheses)
        if curve.key in chosen
        else search.repeat(pieces.shipped()[curve])
        for curve in tqdm(tune.CURVES, "tables", disable=None, leave=False)
    ]
    units = {
        label: shipped.tune(label, args.syntheses) if label in chosen else library.tables()[label]
        for label in tqdm(shipped.LABELS, "pieces", disable=None, leave=False)
    }
    for name, text in (writer.files(tables) | writer.shipped_files(units)).items():
        write_whole(args.out / name, text.encode())
        print(args.out / name)
    return 0
