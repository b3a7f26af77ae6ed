"""Quantise and plan an ONNX, QONNX or TFLite network, and write a self-contained design."""

import argparse
from fractions import Fraction
from pathlib import Path

from .. import image_options


def number(text: str) -> float:
    try:
        return float(Fraction(text))
    except ZeroDivisionError:
        raise ValueError from None


def numbers(text: str) -> list[float]:
    return [number(part) for part in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the design's folder")
    parser.add_argument("--calibrate", metavar="IMAGES", help=image_options.IMAGES_HELP)
    parser.add_argument(
        "--bits", type=int, metavar="N", help="of weights and activations, 2 to 16 (default: 8)"
    )
    parser.add_argument(
        "--input-bits", type=int, metavar="N", help="2 to 16 (default: 8, or 16 for wider integers)"
    )
    parser.add_argument(
        "--clocks-per-frame", type=int, metavar="N", help="the smallest design at least this fast"
    )
    parser.add_argument(
        "--device", metavar="NAME", help="the fastest design that fits this FPGA, such as up5k"
    )
    parser.add_argument(
        "--overlay", metavar="BOARD", help="a program for that board's overlay, such as icebreaker"
    )
    parser.add_argument(
        "--fastest", choices=["rate", "latency"], default="rate", help="what to make best on the device"
    )
    scaling = parser.add_argument_group("to the network, an integer input means (input x scale - mean) / std")
    scaling.add_argument("--scale", type=number, metavar="S", help="such as 1/255, or 1 for raw values")
    scaling.add_argument("--mean", type=numbers, default=0, metavar="M,..", help="one, or one a channel")
    scaling.add_argument("--std", type=numbers, default=1, metavar="S,..", help="one, or one a channel")
    parser.add_argument(
        "--activation", metavar="UNIT", help="the unit for Tanh or Sigmoid, such as shift_tanh"
    )
    image_options.add_fit(parser)
    parser.add_argument("--board", metavar="NAME", help="as --device, with room for squash board's link")
    parser.add_argument(
        "--bus-width", type=int, metavar="N", help="32, 64 or 128: both streams so wide, with tkeep, for DMA"
    )
    parser.add_argument("--top", default="squash_top", metavar="NAME", help="the top module's name")
    parser.add_argument(
        "--leaves", default="portable", help="portable (the default), or xc7 for its primitives"
    )


def run(args: argparse.Namespace) -> int:
    from ..design import compile_model, documents

    design = compile_model(
        **{name: value for name, value in vars(args).items() if name not in ("run", "command")}
    )
    print(f"{documents.report(design.manifest)}\nWritten to {design.folder}")
    return 0
