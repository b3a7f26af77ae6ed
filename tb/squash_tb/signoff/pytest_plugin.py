"""Gives the regression's tests their settings, and runs a test again if its worker dies."""

from collections import Counter
from typing import Any

import pytest
from execnet import XSpec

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


def pytest_sessionstart(session: pytest.Session) -> None:
    """Replace a dead worker by a local one. pytest-xdist would hang or give up on a host that is gone."""
    scheduler: Any = session.config.pluginmanager.getplugin("dsession")
    if scheduler:
        start_like = scheduler._clone_node

        def start_locally(node: Any) -> Any:
            node.gateway.spec = XSpec("execmodel=main_thread_only//popen")
            return start_like(node)

        scheduler._clone_node = start_locally


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem: str, report: Any, sched: Any) -> None:
    _crashes[crashitem] += 1
    if _crashes[crashitem] <= _RETRIES:
        sched.mark_test_pending(crashitem)
        report.outcome = "rerun"


def pytest_report_teststatus(report: Any) -> tuple[str, str, str] | None:
    return ("rerun", "R", "RERUN") if report.outcome == "rerun" else None
