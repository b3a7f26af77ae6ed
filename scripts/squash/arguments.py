"""The options that several commands share."""

import argparse
from pathlib import Path

BOARD_HELP = "icebreaker, ulx3s, tangnano9k, tangnano20k, or a .toml file"


def add_common(parser: argparse.ArgumentParser, job: str, what: str) -> None:
    parser.add_argument(
        "--only", action="append", metavar="NAME", help=f"run only the {what} of this name; * is a wildcard"
    )
    parser.add_argument("-o", "--out", type=Path, default=Path("build") / job, help="the folder for results")


def add_cluster(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to use, not the local cores")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="the seed of everything random (default: 1)")


def add_board(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for --engine board")
    group.add_argument("--board", metavar="NAME", help=BOARD_HELP)
    group.add_argument("--port", help="a serial device; or sim or sim-netlist, to simulate the board")
