"""Run the seeded random regression, and write JUnit XML, JSON and an HTML report."""

import argparse
from typing import Any

from squash_model.errors import SquashError
from squash_model.files import discard

from .. import arguments

SOAK_CLOCKS = {"verilator": 10**8, "icarus": 10**5}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser, "regress", "tests")
    parser.add_argument("--sim", choices=list(SOAK_CLOCKS), default="verilator", help="the simulator")
    arguments.add_seed(parser)
    parser.add_argument("--rounds", type=int, default=1, metavar="N", help="draw N times as many cases")
    parser.add_argument(
        "--soak", type=int, metavar="CLOCKS", help="the soak's length (default: 10^8, or 10^5 on Icarus)"
    )
    parser.add_argument("--waves", action="store_true", help="write waves into the results folder")
    parser.add_argument("--jobs", type=int, metavar="N", help="local workers (default: one for each core)")
    parser.add_argument(
        "--worker",
        action="append",
        default=[],
        metavar="SPEC",
        help="a pytest-xdist worker to use, not the local cores, such as 8*ssh=HOST//python=PATH",
    )


def run(args: argparse.Namespace) -> int:
    from squash_tb import tools
    from squash_tb.signoff import regression

    from .. import measured
    from ..outcomes import publish
    from ..report import write_report

    discard(args.out / "regress.json", args.out / "junit.xml", args.out / "report.html")
    for option in ("rounds", "jobs"):
        if getattr(args, option) is not None and getattr(args, option) < 1:
            raise SquashError(f"--{option} must be at least 1, not {getattr(args, option)}")
    soak = SOAK_CLOCKS[args.sim] if args.soak is None else args.soak
    settings = regression.Settings(
        args.sim, args.seed, args.rounds, soak, args.waves, str(args.out), args.only or []
    )
    tests = regression.run_tests(settings, args.jobs or tools.jobs(), args.worker)
    outcome = regression.judge(settings, tests)
    page = args.out / "report.html"
    report: Any = {
        "title": "Regression",
        "checks": [test | {"replay": None} if test["passed"] else test for test in tests],
        "facts": {"simulator": args.sim, "seed": args.seed},
        "tables": [{"title": "Tests", "rows": outcome.rows}],
        **measured.sections(build=args.out.parent),
    }
    for check in ("formal", "mutate", "gates"):
        report["tables"] += measured.tables(
            f"{check}/{check}.json", measured.library_digest(), args.out.parent
        )
    write_report(report, page)
    print(f"\nReport: {page}\n")
    return publish(outcome, args.out)
