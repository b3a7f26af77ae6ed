"""Train a classifier in the hardware's 4-bit arithmetic, to fit a device if one is named, and save it as ONNX."""

import argparse
import re
from importlib.util import find_spec
from pathlib import Path

from squash_model import targets
from squash_model.errors import SquashError

from ..image_options import add_fit
from ..train.architecture import PIXEL_BITS, Architecture
from ..train.recipes import (
    CODES,
    FLOAT_ACTIVATIONS,
    PRESETS,
    QUANTISED_RELU,
    RELU_DEFAULTS,
    SHIFT_TANH,
    Recipe,
)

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
    add("--shape", type=_shape, metavar="RxCxCH", help="default: 32x32x3 for cnn3, 28x28x1 for lenet5")
    add_fit(parser)
    add(
        "--activation",
        choices=(*CODES, *FLOAT_ACTIVATIONS),
        help=f"{SHIFT_TANH} (the default) and {QUANTISED_RELU} (with --device) have 4 bits; the others are float",
    )
    add(
        "--mirror",
        action=argparse.BooleanOptionalAction,
        help="also learn from mirror images (default: on for pictures, but not for digits or lenet5)",
    )
    for name, kind, text in _SETTINGS:
        other = f", or {RELU_DEFAULTS[name]} for {QUANTISED_RELU}" if name in RELU_DEFAULTS else ""
        add(f"--{name}", type=kind, help=f"{text} (default: {getattr(Recipe, name)}{other})")
    add("--bfloat16", action="store_true", help="faster on a processor with bfloat16, far slower on others")


def _recipe(args: argparse.Namespace) -> Recipe:
    name = args.network or "cnn3"
    preset = PRESETS.get(name, PRESETS["cnn3"]._replace(layers=name))
    layers = "1" if args.device and not args.network else preset.layers  # until they are chosen
    bits = PIXEL_BITS if args.input_bits is None else args.input_bits
    architecture = Architecture.parse(args.shape or preset.shape, layers, bits)
    activation = args.activation or (
        QUANTISED_RELU if args.device and args.network not in PRESETS else SHIFT_TANH
    )
    if args.device and activation not in CODES:
        raise SquashError(
            f"{activation} trains in float: with --device, --activation is {' or '.join(CODES)}"
        )
    settings = {name: value for name, *_ in _SETTINGS if (value := getattr(args, name)) is not None}
    defaults = RELU_DEFAULTS if activation == QUANTISED_RELU else {}
    return Recipe(
        architecture, preset.augmentation, activation, bfloat16=args.bfloat16, **defaults | settings
    )


def run(args: argparse.Namespace) -> int:
    recipe, clocks = _recipe(args), args.clocks_per_frame
    if (args.device is None) != (clocks is None):
        raise SquashError("give both --device and --clocks-per-frame, or neither")
    device = None if args.device is None else targets.device(args.device)
    rows, columns, _ = recipe.architecture.shape
    if device and clocks < rows * columns:
        raise SquashError(
            f"{clocks} clocks a frame is too few: {rows}x{columns} pixels take at least {rows * columns}"
        )
    if find_spec("torch") is None:
        raise SquashError("training needs PyTorch: run pip install '.[train]' in squash's source folder")
    from ..train.budget import Budget
    from ..train.job import Job, Labelled, train_and_save

    training, test = (
        Labelled(args.images, args.labels),
        Labelled(args.test, args.test_labels) if args.test else None,
    )
    budget = Budget(device, clocks) if device else None
    train_and_save(
        recipe,
        Job(training, test, args.output, args.fit, args.mirror, budget, not args.network, args.input_bits),
    )
    return 0
