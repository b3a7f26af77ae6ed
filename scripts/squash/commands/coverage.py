"""Measure each RTL file's line and toggle coverage on Verilator."""

import argparse

from ..signoff import arguments
from ..signoff.names import pick


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "coverage", "cases")
    parser.add_argument(
        "--file", action="append", help="hold only this RTL file to the marks, such as sq_fifo.v"
    )
    arguments.add_seed(parser)
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from squash_tb.options import Options

    from ..signoff import catalogue, coverage

    cases = pick(catalogue.directed(), args.only)
    return coverage.check(cases, Options(seed=args.seed), args.file, args.cluster).finish(args.out)
