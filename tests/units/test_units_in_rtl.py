"""The units' RTL against their twins and their promises."""

import itertools

import numpy as np
import pytest

from squash_model import units
from squash_model.units import paper
from squash_tb.harness import RANDOM_STALLS, stream
from squash_tb.options import Options
from squash_tb.protocol import exchange
from squash_tb.units import Unit, sweep, sweep_iterative, sweep_together
from support.streams import check_under_stalls
from support.units import legal_unit

PRECISE = [name for name, unit in units.FUNCTIONS.items() if unit.precise and not unit.unbounded]


def in_formats(formats):
    """Every function in each format, taking the levels and PIPELINE in turn."""
    turns = itertools.cycle([(4, 1), (1, 0), (2, 1), (3, 0), (4, 0), (1, 1), (3, 1), (2, 0), (4, 1)])
    return [
        legal_unit(name, in_width, in_frac, min(out_frac, promise.max_out_frac), *next(turns))
        for in_width, in_frac, out_frac in formats
        for name, promise in units.FUNCTIONS.items()
    ]


def check(bank, options, codes=None):
    sweeps = sweep_together(bank, options, codes, stalls=RANDOM_STALLS)
    assert len(sweeps) == len(bank)
    for result in sweeps:
        result.check(options)
    return sweeps


def test_every_code_of_16_bit_formats(simulator):
    formats = [(16, 12, 12), (16, 8, 16), (16, 15, 8), (13, 8, 10)]
    check(in_formats(formats if simulator == "verilator" else formats[:1]), Options(simulator))


def test_every_code_of_narrow_formats(simulator):
    formats = [(2, 0, 1), (4, 7, 5), (6, 3, 3), (7, 5, 3), (7, 0, 30), (8, 4, 8), (9, 5, 14), (10, 7, 6)]
    check(in_formats(formats), Options(simulator))


@pytest.mark.parametrize("function", PRECISE)
def test_every_precise_table_on_every_code(function):
    bank = [Unit(function, 18, 13 + (function == "tanh"), bits, pipeline=bits % 2) for bits in range(1, 17)]
    check(bank, Options())


def test_rectifier_tables_of_every_kind():
    """Seeded codes are enough to show that the RTL reads a table as the twin does."""
    bank = [
        Unit(function, bits + 4 + 4 * wide, bits + 2 * wide, bits, pipeline=(bits + wide) % 2)
        for bits, function in zip(range(1, 17), itertools.cycle(["gelu", "silu", "softplus"]))
        for wide in (0, 1)
    ]
    check(bank, Options("icarus"), np.random.default_rng(1).integers(-(2**23), 2**23, 150))


def test_widest_formats(simulator):
    rng = np.random.default_rng(1)
    codes = rng.integers(-(2**63), 2**63 - 1, 1500) >> rng.integers(0, 64, 1500)
    codes = np.append(codes, [-(2**63), 2**63 - 1, -1, 0])
    check(in_formats([(64, 59, 30), (64, 20, 13)]), Options(simulator), codes)


def test_rtl_reproduces_the_papers_16_errors_over_a_million_points():
    bank = [Unit(function, 25, 20, 20, q) for function in paper.ERRORS for q in paper.LEVELS]
    for result in check(bank, Options(), np.round(paper.grid() * 2**20).astype(np.int64)):
        function, q, error = result.unit.function, result.unit.q, np.abs(result.error)
        average, largest = paper.ERRORS[function][q]
        if (function, q) == ("cri_derivative", 3):
            average = 3.36e-3  # The paper prints 3.40e-3, which its own algorithm does not give.
        assert (error.mean(), error.max()) == pytest.approx((average, largest), rel=0.01)


@pytest.mark.parametrize(
    ("unit", "lanes"), [(Unit("cri_tanh", 7, 4, 5), 3), (Unit("sigmoid", 9, 5, 7, pipeline=0), 1)]
)
def test_wrapper_under_stalls_and_resets(unit, lanes):
    codes = np.random.default_rng(2).integers(unit.input.min, unit.input.max, (300, lanes))
    last = np.arange(300) % 7 == 3
    result = check_under_stalls(*unit.wrapped(lanes), codes, unit.twin(codes), Options("icarus"), last=last)
    assert np.array_equal(result.last, last)


def test_wrapper_moves_one_beat_a_clock():
    unit = Unit("tanh", 10, 7, 10)
    result = stream(*unit.wrapped(), unit.every_code(), Options("icarus"), out_frame=256)
    assert result.clocks_per_frame == 256


def test_wrapper_with_cocotbext_axi(simulator):
    unit = Unit("cri_sigmoid")
    frames = [np.arange(size)[:, None] * 700 - 9000 for size in (1, 30, 2)]
    answer = exchange(*unit.wrapped(), frames, Options(simulator), stalls=RANDOM_STALLS)
    assert [frame.tolist() for frame in answer.frames] == [unit.twin(frame).tolist() for frame in frames]


def test_a_broken_unit_is_caught(tmp_path):
    unit = Unit("shift_tanh", 6, 3, 3)
    for name, text in unit.wrapped()[0].files.items():
        (tmp_path / name).write_text(text.replace("floor != LARGEST", "1"))
    count, failure = sweep(unit, Options("icarus"), sources=list(tmp_path.iterdir())).faults()
    assert count and "the first bad sample" in failure


@pytest.mark.parametrize(
    ("simulator", "formats", "pipeline"),
    [
        ("verilator", (16, 12, 12), 1),
        ("icarus", (8, 4, 8), 0),
        ("icarus", (7, 3, 3), 1),
        ("icarus", (8, 5, 30), 1),
    ],
)
def test_iterative_unit_equals_the_unrolled_ones(simulator, formats, pipeline):
    bank = [Unit(function, *formats, q, pipeline) for function in paper.ERRORS for q in paper.LEVELS]
    options = Options(simulator)
    sweeps, _ = sweep_iterative([(unit, unit.every_code()) for unit in bank], options, stalls=RANDOM_STALLS)
    for iterative, unrolled in zip(sweeps, check(bank, options), strict=True):
        assert np.array_equal(iterative.outputs, unrolled.outputs)


@pytest.mark.parametrize("q", paper.LEVELS)
def test_iterative_sigmoid_takes_q_plus_2_clocks(q):
    unit, options = Unit("cri_sigmoid", 9, 5, 10, q), Options("icarus")
    [result], clocks = sweep_iterative([(unit, unit.every_code())], options, derivative=False)
    result.check(options)
    assert clocks // 512 == q + 2
