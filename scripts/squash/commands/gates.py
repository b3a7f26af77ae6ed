"""Simulate the iCE40 and xc7 netlists of every unit and a small network."""

import argparse

from squash_model.files import discard
from squash_model.targets import FAMILIES
from squash_tb.signoff.names import pick

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "gates", "cases")
    modelled = [name for name, each in FAMILIES.items() if each.synthesis.cell_models]
    parser.add_argument("--family", choices=modelled, help="only this family")
    parser.add_argument("--sim", help="only verilator, or only icarus")
    parser.add_argument("--waves", action="store_true", help="write waves into the results folder")
    arguments.add_seed(parser)
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from squash_tb.cases import catalogue
    from squash_tb.options import SIMULATORS, Options
    from squash_tb.signoff import gates

    from ..outcomes import publish

    discard(args.out / "gates.json")
    cases = pick(catalogue.for_gates(), args.only)
    families = [args.family] if args.family else gates.FAMILIES
    simulators = [args.sim] if args.sim else SIMULATORS
    runs = [Options(simulator, args.waves, seed=args.seed, out=args.out) for simulator in simulators]
    return publish(gates.check(cases, families, runs, args.cluster), args.out)
