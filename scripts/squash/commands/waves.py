"""Simulate one module with waves, and open them in Surfer or GTKWave."""

import argparse
import shlex
import time
from pathlib import Path

from . import sim


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sim.add_arguments(parser)
    parser.set_defaults(unit="cnn3", size="small", limit=2, waves=True, out=Path("build/waves"))


def run(args: argparse.Namespace) -> int:
    from squash_tb import waves

    started = time.time() - 1
    try:
        return sim.run(args)
    finally:  # Waves matter most when the run has failed.
        written = [file for file in args.out.glob("*.fst") if file.stat().st_mtime >= started]
        if written:
            fst = min(written, key=lambda file: (len(file.name), file.name))
            if waves.open_viewer(fst):
                print(f"Opening {fst}")
            else:
                print(
                    "No viewer was found. With one, run",
                    *map(shlex.join, waves.viewer_commands(fst)),
                    sep="\n  ",
                )
