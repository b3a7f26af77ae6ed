"""The long randomised regression, run by pytest and spread by pytest-xdist."""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from squash_model.errors import SquashError
from squash_tb import processes
from squash_tb.cases import catalogue
from squash_tb.options import Options

from .names import pick_names
from .outcome import Outcome
from .soak import soak

# Cases in one round.
DRAWN = {
    "network": 10,
    "branch": 5,
    "packed": 6,
    "layer": 8,
    "move": 3,
    "unit": 8,
    "neuron": 1,
    "stream": 3,
    "board": 3,
    "overlay": 1,
}
SOAK = "soak"
_PYTEST_OPTIONS = f"""
    -q --tb=no -rN --config-file={os.devnull} --rootdir=. -o junit_family=xunit1 --maxschedchunk=1
    -p no:cacheprovider -p xdist -p {__package__}.pytest_plugin --pyargs {__package__}.regression_tests
"""


@dataclass(frozen=True)
class Settings:
    """All that decides which tests there are and what they do."""

    simulator: str
    seed: int
    rounds: int
    soak_clocks: int
    waves: bool = False
    out: str = "build/regress"
    only: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, text: str) -> Settings:
        return cls(**json.loads(text))

    def names(self) -> list[str]:
        """The longest first, so that no worker is left alone with it at the end."""
        drawn = [f"{kind}-{n}" for kind, count in DRAWN.items() for n in range(count * self.rounds)]
        directed = [f"directed-{case.name}" for case in catalogue.directed()]
        soaks = [SOAK] if self.soak_clocks > 0 else []
        return pick_names([*soaks, *drawn, *directed], self.only)

    def options(self, name: str) -> Options:
        replay = f"squash regress --sim {self.simulator} --seed {self.seed} --only {name}"
        if self.rounds > 1:
            replay += f" --rounds {self.rounds}"
        if name == SOAK:
            replay += f" --soak {self.soak_clocks}"
        waves = Path(self.out) / "waves"
        return Options(self.simulator, self.waves, seed=self.seed, out=waves, replay=f"{replay} --waves")

    def play(self, name: str) -> tuple[str, int]:
        """Run one test. Returns its design's name and the clocks simulated."""
        options = self.options(name)
        kind, _, which = name.partition("-")
        if kind == SOAK:
            return soak(self.soak_clocks, options)
        if kind == "directed":
            case = next(case for case in catalogue.directed() if case.name == which)
        else:
            case = catalogue.drawn(kind, self.seed, int(which))
        return case.name, sum(case.play(drive, options) for drive in case.drives)


def run_tests(settings: Settings, jobs: int, workers: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Each test's result, on `jobs` local workers or on the execnet `workers`. It also writes junit.xml."""
    names = settings.names()
    settings.options("")  # A bad simulator or seed is one error here, not one in each test.
    junit = Path(settings.out) / "junit.xml"
    junit.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", *_PYTEST_OPTIONS.split(), f"--junitxml={junit}"]
    command.append(f"--squash-settings={json.dumps(asdict(settings))}")
    if workers:
        command += ["--dist=load", *(f"--tx={worker}" for worker in workers)]
    elif (local := min(jobs, len(names))) > 1:
        command.append(f"-n{local}")
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    status = processes.run(command, variables=environment, capture=False).status
    if not junit.is_file():
        raise SquashError(f"pytest stopped with status {status} before it wrote any result")
    found = _read_junit(junit)
    missing = {"passed": False, "detail": "no worker gave a result", "clocks": 0}
    return [
        {"name": name, **found.get(name, missing), "replay": settings.options(name).replay} for name in names
    ]


def _read_junit(file: Path) -> dict[str, dict[str, Any]]:
    results = {}
    for test in ElementTree.parse(file).iter("testcase"):
        name = re.search(r"\[(.*)\]", test.get("name", ""))
        faults = [each.text or each.get("message", "") for each in test if each.tag in ("failure", "error")]
        recorded = {each.get("name"): each.get("value", "") for each in test.iter("property")}
        if name and (faults or recorded):
            detail = faults[0] if faults else recorded["design"]
            results[name[1]] = {
                "passed": not faults,
                "detail": detail,
                "clocks": int(recorded.get("clocks", 0)),
            }
    return results


def judge(settings: Settings, tests: Sequence[dict[str, Any]]) -> Outcome:
    kinds: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for test in tests:
        kinds[test["name"].partition("-")[0]].append(test)
    rows = [
        {
            "kind": kind,
            "tests": len(group),
            **{key: sum(test[key] for test in group) for key in ("passed", "clocks")},
        }
        for kind, group in kinds.items()
    ]
    problems = []
    for test in tests:
        if not test["passed"]:
            replay = "" if test["replay"] in test["detail"] else f"\nreplay with waves: {test['replay']}"
            problems.append(f"{test['name']}: {test['detail']}{replay}")
    passed, clocks = len(tests) - len(problems), sum(test["clocks"] for test in tests)
    summary = f"{passed} of {len(tests)} tests pass on {settings.simulator} with seed {settings.seed}"
    figures = {"simulator": settings.simulator, "seed": settings.seed, "clocks": clocks, "tests": tests}
    return Outcome("regress", f"{summary}, over {clocks:,} clocks", rows, problems, figures)
