"""Write any function as a Verilog unit that is within one step on every input code."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("function", metavar="FUNCTION", help="a name such as mish, or FILE.py:NAME")
    parser.add_argument("--in", dest="source", required=True, metavar="FORMAT", help="Qm.n or UQm.n")
    parser.add_argument("--out", dest="result", required=True, metavar="FORMAT", help="Qm.n or UQm.n")
    parser.add_argument(
        "-o", dest="folder", required=True, type=Path, metavar="DIR", help="the folder for it"
    )
    parser.add_argument(
        "--top", metavar="M", help="the module's name; by default, squash_ and the function's"
    )
    parser.add_argument("--sim", help="verilator or icarus, for the proof; by default, the quicker")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the summary")


def run(args: argparse.Namespace) -> int:
    from squash_model.fixed import QFormat

    from ..any_unit import write_unit

    unit = write_unit(args.function, args.source, args.result, args.folder, top=args.top, simulator=args.sim)
    if args.json:
        print(json.dumps(unit, indent=1))
        return 0
    step = QFormat.parse(unit["out"]).step
    errors = (
        f"{name} {unit[f'{name}_error']:.2e} ({unit[f'{name}_error'] / step:.3f} steps)"
        for name in ("max", "average")
    )
    print(f"{unit['top']}: {unit['function']} from {unit['in']} to {unit['out']}, by {unit['method']}")
    print(f"Proved on {unit['simulator']} for all {unit['codes']:,} input codes, combinational and pipelined")
    print(f"Error: {', '.join(errors)}. It is {'' if unit['monotonic'] else 'not '}monotonic")
    if unit["saturated"]:
        print(f"On {unit['saturated']:,} codes the function is beyond {unit['out']}, and y saturates")
    print(f"Latency: 0, or {unit['latency']} with PIPELINE = 1")
    print(f"Wrote {unit['file']} and files.f")
    return 0
