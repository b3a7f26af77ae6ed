"""Measure each RTL file's line and toggle coverage on Verilator."""

import argparse

from squash_model.files import discard
from squash_tb.signoff.names import pick

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "coverage", "cases")
    parser.add_argument(
        "--file", action="append", help="hold only this RTL file to the marks, such as sq_fifo.v"
    )
    arguments.add_seed(parser)
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from squash_tb.cases import catalogue
    from squash_tb.options import Options
    from squash_tb.signoff import coverage

    from ..outcomes import publish

    discard(args.out / "coverage.json")
    cases = pick(catalogue.directed(), args.only)
    return publish(coverage.check(cases, Options(seed=args.seed), args.file, args.cluster), args.out)
