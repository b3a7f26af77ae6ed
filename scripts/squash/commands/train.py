"""Train a 4-bit classifier, to fit a device if one is named, and save it as ONNX."""

import argparse
import re
from pathlib import Path

from ..image_options import add_fit
from ..training import train_model
from ..training.recipes import CODES, FLOAT_ACTIVATIONS, OWN_NETWORK, Recipe

_SETTINGS = (
    ("epochs", int, "passes over the images"),
    ("seed", int, "decides the split, the first weights and the order"),
    ("batch", int, "images in a step"),
    ("rate", float, "the first step's length, relative to the weights'"),
    ("density", float, "the integer weights' mean magnitude; less takes less logic"),
    ("validation", float, "the share of the images that is scored and never trained on"),
)


def _shape(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-9]\d*x[1-9]\d*x[1-9]\d*", text):
        raise argparse.ArgumentTypeError("give ROWSxCOLUMNSxCHANNELS, such as 48x64x3")
    return tuple(map(int, text.split("x")))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", type=Path, metavar="IMAGES", help="class folders, an archive, a .npy or a data set")
    add("-o", "--output", type=Path, required=True, metavar="MODEL.onnx")
    add("--labels", type=Path, help="IDX, .npy, text or CSV, if the images bring none")
    add("--test", type=Path, metavar="IMAGES", help="images to score once, after training")
    add("--test-labels", type=Path, metavar="LABELS")
    add("--device", metavar="NAME", help="train a network that fits this FPGA, such as up5k")
    add(
        "--clocks-per-frame",
        type=int,
        metavar="N",
        help="the rate at which it must fit; at least a clock a pixel",
    )
    add(
        "--network",
        help="cnn3, lenet5, or layers such as 16x3p:100,32x3g (default: cnn3, or the best for --device)",
    )
    add("--input-bits", type=int, metavar="N", help="of each 8-bit input, that the first layer reads")
    add("--shape", type=_shape, metavar="RxCxCH", help="default: 32x32x3, or 28x28x1 for lenet5")
    add_fit(parser)
    add(
        "--activation",
        choices=(*CODES, *FLOAT_ACTIVATIONS),
        help="the first two have 4 bits (default: shift_tanh for cnn3 and lenet5, else quantised_relu)",
    )
    add(
        "--mirror",
        action=argparse.BooleanOptionalAction,
        help="also learn from mirror images (default: on for pictures, but not for digits or lenet5)",
    )
    for name, kind, text in _SETTINGS:
        other = (
            f", or {OWN_NETWORK.settings[name]} beyond the papers' networks"
            if name in OWN_NETWORK.settings
            else ""
        )
        add(f"--{name}", type=kind, help=f"{text} (default: {getattr(Recipe, name)}{other})")
    add("--bfloat16", action="store_true", help="faster on a processor with bfloat16, far slower on others")


def run(args: argparse.Namespace) -> int:
    train_model(**{name: value for name, value in vars(args).items() if name not in ("run", "command")})
    return 0
