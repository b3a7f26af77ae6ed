"""Train a classifier in the hardware's 4-bit arithmetic, and save it as ONNX."""

import argparse
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from squash_model.errors import SquashError

from ..image_options import add_fit
from ..train.recipes import ARCHITECTURES, FLOAT_ACTIVATIONS, HARDWARE_ACTIVATION, Recipe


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
    add("--network", choices=ARCHITECTURES, default="cnn3", help="default: %(default)s")
    add("--shape", type=_shape, metavar="RxCxCH", help="default: 32x32x3 for cnn3, 28x28x1 for lenet5")
    add_fit(parser)
    add(
        "--activation",
        choices=(HARDWARE_ACTIVATION, *FLOAT_ACTIVATIONS),
        default=HARDWARE_ACTIVATION,
        help="%(default)s trains at 4 bits; the others train in float, for comparison",
    )
    add(
        "--mirror",
        action=argparse.BooleanOptionalAction,
        help="also learn from mirror images (default: on for cnn3, unless the classes are digits)",
    )
    for name, kind, text in (
        ("epochs", int, "passes over the images"),
        ("seed", int, "decides the split, the first weights and the order"),
        ("batch", int, "images in a step"),
        ("rate", float, "the first step's length, relative to the weights'"),
        ("density", float, "the integer weights' mean magnitude; less takes less logic"),
        ("validation", float, "the share of the images that is scored and never trained on"),
    ):
        add(f"--{name}", type=kind, default=getattr(Recipe, name), help=f"{text} (default: %(default)s)")
    add("--bfloat16", action="store_true", help="faster on a processor with bfloat16, far slower on others")


def run(args: argparse.Namespace) -> int:
    architecture = ARCHITECTURES[args.network]
    recipe = Recipe(
        replace(architecture, shape=args.shape or architecture.shape),
        args.activation,
        args.epochs,
        args.seed,
        args.batch,
        args.rate,
        args.density,
        args.validation,
        args.bfloat16,
    )
    if find_spec("torch") is None:
        raise SquashError("training needs PyTorch: run pip install '.[train]' in squash's source folder")
    from ..train.job import Labelled, train_and_save

    test = Labelled(args.test, args.test_labels) if args.test else None
    train_and_save(recipe, Labelled(args.images, args.labels), test, args.output, args.fit, args.mirror)
    return 0
