"""The options that the commands which take images share."""

import argparse

from . import arguments

IMAGES_HELP = "a picture, a folder, an archive, a .npy, a .csv, or CIFAR-10, IDX or SVHN files"


def add_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fit",
        choices=["resize", "crop", "pad"],
        default="resize",
        help="how to fit pictures of another size",
    )


def add_range(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--first", type=int, default=0, metavar="N", help="start at this image, counted from 0"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="take at most this many images")


def add_simulation(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sim", default="verilator", help="verilator (the default) or icarus")
    parser.add_argument("--labels", metavar="PATH", help="the images' classes: text, CSV, .npy or IDX")
    add_fit(parser)
    add_range(parser)
    arguments.add_seed(parser)
    parser.add_argument("--waves", action="store_true", help="write FST waves and their signal layouts")
    arguments.add_cluster(parser)
