"""A folder in format version 1, as squash 0.1.0 wrote it, with inputs and the outputs that it gave."""

import shutil
from pathlib import Path

import numpy as np

import squash as api


def test_format_version_1_still_runs_verifies_and_synthesises(squash):
    shutil.unpack_archive(Path(__file__).with_name("design_version_1.zip"))
    assert api.Design.open("design").manifest["format_version"] == 1
    for engine in ("model", "icarus"):
        assert np.array_equal(api.run("design", "images.npy", engine), np.load("outputs.npy"))
    assert squash("verify", "design", "--images", "images.npy", "--sim", "icarus", "--limit", "2")[0] == 0
    assert api.synth("design", family="ice40")["luts"] > 100
