"""Write sq_cnn3's parameters for a trained network, as a file to `include between #( and )."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", type=Path, help="a network from squash train (default: CIFAR-10)")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE.vh")
    parser.add_argument(
        "--leaves", choices=["portable", "xc7"], default="portable", help="xc7 uses primitives"
    )


def run(args: argparse.Namespace) -> int:
    from squash_model import paths, rtl
    from squash_model.errors import SquashError
    from squash_model.files import write_whole
    from squash_model.onnx_import import load_model
    from squash_model.plan import cnn3
    from squash_model.quantise import quantise

    heading = b"// Parameters of sq_cnn3, written by squash weights.\n"
    if args.out.exists() and not args.out.read_bytes().startswith(heading):
        raise SquashError(f"{args.out} is not squash's to replace: move it, or choose another file")
    head, _ = cnn3.split(quantise(load_model(args.model or paths.EXAMPLES / "cifar10.onnx"), None).network)
    write_whole(args.out, heading + f"{rtl.parameter_list(cnn3.parameters(head, args.leaves))}\n".encode())
    print(f"Written to {args.out}")
    return 0
