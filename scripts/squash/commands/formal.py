"""Prove the stream rules, the xc7 leaves and the units' monotonicity."""

import argparse

from ..signoff import arguments
from ..signoff.names import pick


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "formal", "proofs")
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from ..signoff import formal, proofs

    return formal.check(pick(proofs.proofs(), args.only), args.out, args.cluster).finish(args.out)
