"""Run Verilator's lint, with every warning on, over each module of the library or over a design."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", nargs="?", type=Path, metavar="DIR", help="a folder from squash compile")


def run(args: argparse.Namespace) -> int:
    from squash_model import rtl
    from squash_tb.dut import Dut
    from squash_tb.lint import lint
    from squash_tb.parallel import run_all

    from ..design import Design

    modules = [name for name in rtl.library() if not name.endswith(".vh")]
    duts = [Design.open(args.design).dut] if args.design else [Dut(name) for name in modules]
    warnings = [text for text in run_all(lint, duts) if text]
    print(*warnings, sep="\n", end="", file=sys.stderr)
    print(f"{len(duts) - len(warnings)} of {len(duts)} modules are clean")
    return int(bool(warnings))
