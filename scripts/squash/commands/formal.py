"""Prove the stream rules, the xc7 leaves and the units' monotonicity."""

import argparse

from squash_model.files import discard
from squash_tb.signoff.names import pick

from .. import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "formal", "proofs")
    arguments.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from squash_tb.formal import proofs
    from squash_tb.signoff import formal

    from ..outcomes import publish

    discard(args.out / "formal.json")
    return publish(formal.check(pick(proofs.proofs(), args.only), args.out, args.cluster), args.out)
