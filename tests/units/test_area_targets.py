"""The headline areas, so that a change to the RTL or the tables cannot lose them unseen."""

import pytest

from squash.bench import unit_baselines as baselines
from squash.bench.unit_baselines import rectifier
from squash.synthesis import area
from squash_model.fixed import QFormat
from squash_model.units import truth
from squash_model.units.pieces import Curve
from squash_tb.units import Unit


@pytest.mark.parametrize(
    ("unit", "luts"),
    [
        (Unit("sigmoid", 16, 12, 12, pipeline=0), 196),
        (Unit("sigmoid", 16, 12, 10, pipeline=0), 112),
        (Unit("sigmoid", 8, 4, 8, pipeline=0), 74),
        (Unit("gelu", 16, 12, 12, pipeline=0), 230),
        (Unit("silu", 16, 12, 12, pipeline=0), 295),
        (Unit("softplus", 16, 12, 12, pipeline=0), 230),
        (Unit("cri_sigmoid", 16, 12, 12, pipeline=0), 150),
    ],
    ids=str,
)
def test_ice40_area(unit, luts):
    found = area(unit.bare(), "ice40", dsp=True)
    assert found.luts <= luts
    assert found.dsps == found.flip_flops == 0


@pytest.mark.parametrize("derivative", [False, True])
def test_the_benchmarks_baselines_are_within_a_step(derivative):
    job = baselines.Job(Curve(derivative, 7), 11, 7)
    [table], [linear, _] = baselines.folded_table(job), baselines.uniform_linear(job)
    assert max(table.max_error("ice40"), linear.max_error("ice40"), linear.max_error("xc7")) <= 2**-7


@pytest.mark.parametrize("name", ["softplus", "mish"])
def test_the_rectifiers_baselines_are_within_a_step(name):
    function, codes = truth.find(name), QFormat.parse("Q3.6")
    assert rectifier.max_error(rectifier.uniform_linear(function, codes), function, codes) <= codes.step


def test_the_rough_baselines_have_their_published_errors():
    assert baselines.plan(baselines.Job(Curve(False, 12), 11, 7)).max_error("ice40") == pytest.approx(
        0.0189, rel=0.02
    )
