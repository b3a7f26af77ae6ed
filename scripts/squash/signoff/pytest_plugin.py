"""Gives the regression's tests their settings, and runs a test again if its worker dies."""

from collections import Counter
from typing import Any

import pytest

from .regression import Settings

_RETRIES = 2
_crashes: Counter[str] = Counter()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--squash-settings", help="the regression's settings, as JSON")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    settings = Settings.from_json(metafunc.config.getoption("--squash-settings"))
    metafunc.parametrize(
        "settings, name", [pytest.param(settings, name, id=name) for name in settings.names()]
    )


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem: str, report: Any, sched: Any) -> None:
    _crashes[crashitem] += 1
    if _crashes[crashitem] <= _RETRIES:
        sched.mark_test_pending(crashitem)
        report.outcome = "rerun"


def pytest_report_teststatus(report: Any) -> tuple[str, str, str] | None:
    return ("rerun", "R", "RERUN") if report.outcome == "rerun" else None
