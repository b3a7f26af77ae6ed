import os
from pathlib import Path

import pytest

from squash_tb.options import SIMULATORS


@pytest.fixture(params=SIMULATORS)
def simulator(request):
    return request.param


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and models. CI must have it; elsewhere its tests are skipped."""
    if not os.environ.get("SQUASH_SHARED"):
        pytest.skip("set SQUASH_SHARED to the folder with data/ and models/")
    folder = Path(os.environ["SQUASH_SHARED"]).resolve()
    assert (folder / "data").is_dir(), f"SQUASH_SHARED is {folder}, which has no data/"
    return folder
