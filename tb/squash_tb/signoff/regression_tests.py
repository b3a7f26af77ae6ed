"""The regression as pytest sees it.

It is part of the package, and every test draws its case from the seed, so a remote pytest-xdist worker needs
only squash installed.
"""

from collections.abc import Callable

import pytest

from squash_model.errors import SquashError

from .regression import Settings


def test_case(settings: Settings, name: str, record_property: Callable[[str, object], None]) -> None:
    try:
        design, clocks = settings.play(name)
    except SquashError as error:
        failure = str(error)
    else:
        record_property("design", design)
        record_property("clocks", clocks)
        return
    pytest.fail(failure, pytrace=False)
