"""Cases for the activation units, each behind the stream wrapper."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from squash_model import rtl, units
from squash_model.fit import fit
from squash_model.fixed import Format, QFormat
from squash_model.units import truth
from squash_model.units.softmax import Softmax
from squash_tb.dut import Dut
from squash_tb.exhaustive import paired, unit_top
from squash_tb.harness import Bus

from .case import StreamCase, hard_frames

_FRAME_BEATS = 8
_MOST_SAMPLES = 4096
_LEVELS = (1, 2, 3, 4)


def unit_case(
    function: str, in_width: int, in_frac: int, out_frac: int, q: int = 4, pipeline: int = 1, lanes: int = 1
) -> StreamCase:
    parameters = {"IN_W": in_width, "IN_FRAC": in_frac, "OUT_FRAC": out_frac, "Q": q, "PIPELINE": pipeline}
    codes = Format(in_width, signed=True)
    unit = units.describe(function)
    level = f"-q{q}" if unit.has_q else ""
    return StreamCase(
        f"{function}-{in_width}.{in_frac}-{out_frac}{level}-p{pipeline}x{lanes}",
        Dut("sq_activation_axis", {"FUNCTION": function, **parameters, "LANES": lanes}),
        Bus(codes, lanes, 2.0**-in_frac),
        Bus(unit.output_format(in_width, in_frac, out_frac), lanes, 2.0**-out_frac),
        partial(_draw, codes, lanes),
        partial(units.twin, function, in_width=in_width, in_frac=in_frac, out_frac=out_frac, q=q),
        frames=max(min(2**in_width, _MOST_SAMPLES), 256) // _FRAME_BEATS,
        clocks_per_frame=_FRAME_BEATS,
    )


def _draw(codes: Format, lanes: int, rng: np.random.Generator, frames: int) -> np.ndarray:
    """Every code in each lane if there is room; otherwise the two ends, and codes of every magnitude."""
    count = frames * _FRAME_BEATS
    if 2**codes.width <= count:
        drawn = np.tile(codes.min + np.arange(count)[:, None] % 2**codes.width, lanes)
    else:
        drawn = rng.integers(codes.min, codes.max, (count, lanes), endpoint=True)
        drawn[::2] >>= rng.integers(0, codes.width, drawn[::2].shape)
        drawn[:2] = [[codes.min], [codes.max]]
    return rng.permuted(drawn, axis=0).reshape(frames, _FRAME_BEATS, lanes)


def iterative_case(
    in_width: int,
    in_frac: int,
    out_frac: int,
    derivative: bool = True,
    pipeline: int = 1,
    beats: int = _FRAME_BEATS,
) -> StreamCase:
    """Each frame of eight beats holds both functions at all four levels."""
    codes, parameters = (
        Format(in_width, signed=True),
        {"IN_W": in_width, "IN_FRAC": in_frac, "OUT_FRAC": out_frac},
    )

    def draw(rng: np.random.Generator, frames: int) -> np.ndarray:
        choices = rng.permuted(np.tile(np.arange(8), (frames, 1)), axis=1)
        return (choices << in_width | _draw(codes, 1, rng, frames)[..., 0] % (1 << in_width))[:, :beats]

    def model(words: np.ndarray) -> np.ndarray:
        x = (words - codes.min) % (1 << in_width) + codes.min
        functions = ("cri_sigmoid", "cri_derivative" if derivative else "cri_sigmoid")
        choices = [units.twin(name, x, in_width, in_frac, out_frac, q) for name in functions for q in _LEVELS]
        return np.choose(words >> in_width, choices)

    return StreamCase(
        f"cri_iterative-{in_width}.{in_frac}-{out_frac}-d{derivative:d}-p{pipeline}",
        Dut("sq_cri_iterative", {**parameters, "DERIVATIVE": int(derivative), "PIPELINE": pipeline}),
        Bus(Format(in_width + 3, signed=False)),
        Bus(Format(out_frac, signed=False), scale=2.0**-out_frac),
        draw,
        model,
        _MOST_SAMPLES // _FRAME_BEATS,
        clocks_per_frame=2 * sum(q + 2 for q in _LEVELS) + 0.1,  # The level of a frame's last beat varies.
    )


@cache
def piecewise_case(function: str, in_format: str, out_format: str) -> StreamCase:
    """sq_piecewise as a short search sets it up, both combinational and pipelined."""
    source, result = QFormat.parse(in_format), QFormat.parse(out_format)
    pieces = fit(truth.find(function), source, result, effort=0.05)
    top = unit_top("fitted", "sq_piecewise", pieces.parameters, source, result)
    unit = Dut("fitted", sources=rtl.sources("sq_piecewise"), texts={"fitted.v": top})
    return StreamCase(
        f"piecewise-{function}-{source}-{result}",
        *paired(unit, source, result, pieces.latency),
        partial(_draw, source, 1),
        lambda codes: pieces.twin(codes).repeat(2, -1),
        frames=_MOST_SAMPLES // _FRAME_BEATS,
        clocks_per_frame=_FRAME_BEATS,
    )


def softmax_case(softmax: Softmax, values: int | None = None) -> StreamCase:
    """Vectors of so many values, by default the most. Most are bunched, and some hold the two extremes."""
    source, length = softmax.source, values or softmax.length

    def draw(rng: np.random.Generator, frames: int) -> np.ndarray:
        spread = rng.integers(source.min, source.max, (frames, length), endpoint=True)
        centre = rng.integers(source.min, source.max, (frames, 1), endpoint=True)
        bunched = np.clip(
            centre + (spread >> rng.integers(0, source.width, centre.shape)), source.min, source.max
        )
        return np.where(
            np.arange(frames)[:, None] % 4, bunched, hard_frames(source, (length,), rng, 4 * frames)[2::4]
        )

    return StreamCase(
        f"softmax-{softmax.in_w}.{softmax.in_frac}-{softmax.out_frac}-{length}of{softmax.length}",
        Dut("sq_softmax", softmax.parameters),
        Bus(source, scale=source.step),
        Bus(softmax.result, scale=softmax.result.step),
        draw,
        softmax.twin,
        frames=max(_MOST_SAMPLES // 2 // length, 8),
        clocks_per_frame=max(length, 3),
    )


def unmarked_softmax(softmax: Softmax, vectors: int) -> StreamCase:
    """So many full vectors come in between one tlast and the next, and the module must part them itself."""
    case = softmax_case(softmax)
    return replace(
        case,
        name=f"{case.name}-x{vectors}",
        draw=lambda rng, frames: case.draw(rng, frames * vectors).reshape(frames, -1),
        model=lambda codes: case.model(codes.reshape(-1, softmax.length)).reshape(codes.shape),
        frames=case.frames // vectors,
        clocks_per_frame=case.clocks_per_frame * vectors,
        packets=(softmax.length,) * vectors,
    )


def each_unit() -> list[StreamCase]:
    plain = [unit_case(function, 12, 8, 10) for function in units.FUNCTIONS]
    return [*plain, iterative_case(9, 5, 10), softmax_case(Softmax(10, 6, 6, 5))]


def directed() -> list[StreamCase]:
    return [
        *(unit_case(function, 10, 6, 7, q=2, pipeline=0) for function in units.FUNCTIONS),
        unit_case("cri_derivative", 12, 8, 10),
        unit_case("cri_tanh", 6, 4, 12, lanes=2),
        unit_case("shift_tanh", 12, 8, 10),
        unit_case("shift_tanh", 22, 19, 16),
        unit_case("sigmoid", 12, 7, 12),
        unit_case("sigmoid_derivative", 12, 8, 10, pipeline=0),
        unit_case("tanh", 8, 4, 7),
        unit_case("relu", 8, 6, 3),
        unit_case("gelu", 16, 12, 12),
        unit_case("softplus", 18, 11, 9),
        piecewise_case("atan", "Q2.8", "Q0.15"),
        unmarked_softmax(Softmax(20, 15, 10, 8), vectors=2),
        piecewise_case("selu", "Q2.9", "Q0.10"),
        softmax_case(Softmax(5, 2, 3, 12), values=4),
        iterative_case(9, 5, 10),
        iterative_case(5, 2, 3, pipeline=0),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    function = str(rng.choice(list(units.FUNCTIONS)))
    in_width = int(rng.integers(2, 33))
    in_frac = int(np.clip(in_width - rng.integers(-2, 9), 0, None))
    out_frac = int(rng.integers(1, min(units.FUNCTIONS[function].max_out_frac, 20) + 1))
    if units.describe(function).unbounded:  # Its y needs two bits.
        in_frac = min(in_frac, in_width + out_frac - 2)
    q, pipeline, lanes = (int(n) for n in rng.integers([1, 0, 1], [5, 2, 4]))
    if rng.random() < 0.1:
        length = int(rng.integers(2, 40))
        softmax = Softmax(in_width, in_frac, min(out_frac, 16), length)
        return softmax_case(softmax, int(rng.integers(1, length + 1)))
    if units.describe(function).has_q and rng.random() < 0.3:
        return iterative_case(in_width, in_frac, out_frac, function == "cri_derivative", pipeline)
    return unit_case(function, in_width, in_frac, out_frac, q, pipeline, lanes)
