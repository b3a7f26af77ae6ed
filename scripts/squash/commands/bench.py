"""Run the benchmarks: speed, and area beside the peers."""

import argparse
import json
import pkgutil
from importlib import import_module
from pathlib import Path

from .. import bench

NAMES = [module.name for module in pkgutil.iter_modules(bench.__path__) if not module.ispkg]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    parser.add_argument("-o", "--out", type=Path, default=Path("build/bench"), help="the folder for results")


def run(args: argparse.Namespace) -> int:
    from squash_model.errors import SquashError
    from squash_model.files import write_whole

    if unknown := [name for name in args.names if name not in NAMES]:
        raise SquashError(f"unknown benchmark {unknown[0]!r}: choose from {', '.join(NAMES)}")
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.names or NAMES:
        module = import_module(f"{bench.__name__}.{name}")
        print(f"\n{name}: {(module.__doc__ or '').splitlines()[0]}\n", flush=True)
        write_whole(args.out / f"{name}.json", (json.dumps(module.run(args.out), indent=1) + "\n").encode())
    return 0
