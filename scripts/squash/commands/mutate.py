"""Inject seeded faults across the RTL, and count those that the tests catch."""

import argparse

from squash_model.files import discard
from squash_tb.signoff.names import pick

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "mutate", "cases")
    parser.add_argument("--faults", type=int, default=600, help="how many to inject (default: 600)")
    parser.add_argument("--sim", default="verilator", help="verilator (the default) or icarus")
    arguments.add_seed(parser)
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from squash_tb.cases import catalogue
    from squash_tb.options import Options
    from squash_tb.signoff import mutation

    from ..outcomes import publish

    discard(args.out / "mutate.json")
    cases = pick(catalogue.directed(), args.only)
    options = Options(args.sim, waves=False, seed=args.seed)
    return publish(mutation.check(cases, args.faults, options, args.cluster), args.out)
