"""The overlay's RTL: random passes against their model, and programs that it must refuse."""

from dataclasses import replace

import numpy as np
import pytest

from squash_model.overlay.commands import Status, sealed
from squash_model.overlay.size import FITS
from squash_tb.cases import overlay_cases
from squash_tb.dut import Dut
from squash_tb.harness import stream
from squash_tb.lint import lint
from squash_tb.options import Options
from squash_tb.overlay import BYTES

SMALL = overlay_cases.for_gates()[0]


@pytest.mark.parametrize("drive", ["reset", "none", "bad_length", "bad_program", "endless", "echo"])
def test_random_passes_and_refusals(drive):
    assert replace(SMALL, frames=30).play(drive, Options()) > 0


def test_no_output_is_unknown_on_icarus():
    assert replace(SMALL, frames=1).play("none", Options("icarus")) > 0


def test_a_program_for_another_size_is_refused():
    image = np.frombuffer(sealed(bytes(40), replace(SMALL.size, entries=16)), np.uint8)
    result = stream(SMALL.dut, BYTES, BYTES, image[:, None], Options(), out_beats=1)
    assert result.codes.ravel().tolist() == [Status.DAMAGED]


@pytest.mark.parametrize("device", ["lfe5u-85f", "gw1nr-9"])
def test_the_boards_sizes_lint_clean(device):
    assert lint(Dut("sq_overlay", FITS[device].size.parameters)) == ""
