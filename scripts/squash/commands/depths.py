"""Search for the CRI depths again, and score g(1 - g) beside the CRI derivative."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--minimise", choices=["max", "average"], default="max", help="which error (default: max)"
    )


def run(args: argparse.Namespace) -> int:
    from tabulate import tabulate

    from squash_model.units import depths, paper

    rows: list[list] = []
    for function, printed in (("cri_sigmoid", paper.SIGMOID_DEPTH), ("cri_derivative", paper.DEPTH_B)):
        for q in paper.LEVELS:
            depth = depths.best_depth(function, q, args.minimise)
            error = depths.errors(function, q, depth)
            rows.append([function, q, depth, printed[q], error.max(), error.mean()])
    for q in paper.LEVELS:
        error = depths.product_rule_errors(q)
        rows.append(["g(1 - g)", q, None, paper.SIGMOID_DEPTH[q], error.max(), error.mean()])
    headers = ["function", "q", "depth found", "paper's depth", "max error", "average error"]
    print(tabulate(rows, headers, floatfmt=["", "", ".5f", ".5f", ".2e", ".2e"]))
    return 0
