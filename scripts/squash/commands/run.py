"""Run images through a design's model, its RTL or a board, and save its float outputs."""

import argparse
import sys
from pathlib import Path

from .. import arguments, image_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", type=Path, metavar="DIR", help="a folder from squash compile")
    parser.add_argument("--images", required=True, help=image_options.IMAGES_HELP)
    parser.add_argument("--engine", default="model", help="model (the default), verilator, icarus or board")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="OUT.npy")
    image_options.add_fit(parser)
    arguments.add_cluster(parser)
    arguments.add_board(parser)


def run(args: argparse.Namespace) -> int:
    from numpy.lib.format import write_array_header_1_0

    from squash_model.errors import SquashError
    from squash_model.files import replacing

    from ..design import Design
    from ..inputs import open_for
    from ..running import outputs

    design = Design.open(args.design)
    inputs = [
        Path(args.images),
        design.folder / "manifest.json",
        *(design.folder / n for n in design.manifest["files"]),
    ]
    if args.out.is_dir() or args.out.resolve() in [path.resolve() for path in inputs]:
        raise SquashError(f"{args.out} is a folder or one of the inputs: choose another output file")
    images = open_for(design, args.images, args.fit)
    if images.note:
        print(images.note, file=sys.stderr)
    shape = (len(images), *design.quantised.output.tensor_shape)
    with replacing(args.out) as draft, draft.open("wb") as file:
        write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for batch in outputs(design, images, args.engine, args.cluster, args.board, args.port):
            file.write(batch.astype("<f4").tobytes())
    print(f"Wrote outputs of shape {shape} to {args.out}")
    return 0
