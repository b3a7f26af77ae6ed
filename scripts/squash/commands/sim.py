"""Simulate the units and the three-layer datapath, score them against numpy, and print the table."""

import argparse
from pathlib import Path

from .. import image_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--unit", metavar="NAME", help="one module, without sq_; the datapath is cnn3")
    parser.add_argument("--images", help=f"{image_options.IMAGES_HELP} (default: a few photographs)")
    parser.add_argument("--model", type=Path, help="a network from squash train (default: CIFAR-10)")
    parser.add_argument(
        "--size", choices=["full", "small"], help="of the datapath (default: small on Icarus)"
    )
    image_options.add_simulation(parser)
    parser.add_argument("-o", "--out", type=Path, default=Path("build/sim"), help="the folder for results")


def run(args: argparse.Namespace) -> int:
    from ..sim.session import simulate

    return simulate(args)
