"""The baselines that the activation units are measured against: the parameters and data for baseline.v."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from squash_model import rtl
from squash_model.fixed import Format
from squash_model.units import truth
from squash_model.units.pieces import Curve
from squash_tb.dut import Dut
from squash_tb.harness import Bus, stream
from squash_tb.options import Options

_VERILOG = Path(__file__).with_name("baseline.v")
_MOST_FOLDED_BITS = 9  # A larger table is far behind, and slow to synthesise.


@dataclass(frozen=True)
class Job:
    """A curve and an input format."""

    curve: Curve
    in_width: int
    in_frac: int

    def whole(self, steps: float) -> int:
        """Integer bits of |x| beyond which the curve is under `steps`, or all that the input has."""
        needed = next(n for n in itertools.count(1) if self.curve.steps(np.array(2.0**n)) < steps)
        return min(needed, self.in_width - 1 - self.in_frac)


@dataclass(frozen=True)
class Baseline:
    job: Job
    parameters: dict[str, rtl.Parameter]

    def dut(self, family: str) -> Dut:
        job = self.job
        formats = {"IN_W": job.in_width, "IN_FRAC": job.in_frac, "OUT_FRAC": job.curve.out_frac}
        choices = {
            "DERIVATIVE": int(job.curve.derivative),
            "MASKED": int(family == "xc7" and self.parameters["KIND"] == "linear"),
            "EARLY": int(family in ("xc7", "cyclonev") and self.parameters["KIND"] == "folded"),
        }
        sources = [_VERILOG, *rtl.sources(used_by=[_VERILOG.read_text()])]
        return Dut(_VERILOG.stem, {**formats, **choices, **self.parameters}, sources)

    def max_error(self, family: str) -> float:
        """Of its RTL, over every input code."""
        job, source = self.job, Format(self.job.in_width, signed=True)
        codes = np.arange(source.min, source.max + 1)
        y = stream(
            self.dut(family), Bus(source), Bus(Format(job.curve.out_frac, False)), codes, Options("icarus")
        )
        function = truth.sigmoid_derivative if job.curve.derivative else truth.sigmoid
        return float(np.abs(y.codes[:, 0] / 2**job.curve.out_frac - function(codes / 2**job.in_frac)).max())


def plan(job: Job) -> Baseline:
    return Baseline(job, {"KIND": "plan", "WHOLE": 3, "FRAC": job.curve.out_frac - 2})


def hls4ml_table(job: Job) -> Baseline:
    """1,024 entries over [-8, 8), each the value at the start of its interval, cut to the output's bits."""
    x = np.roll(np.arange(-512, 512), 512) / 64
    words = np.floor(truth.sigmoid(x) * 2**job.curve.out_frac)
    return Baseline(
        job, {"KIND": "table", "WHOLE": 3, "FRAC": 6, "CONTENTS": rtl.Bits.pack(words, job.curve.out_frac)}
    )


def folded_table(job: Job) -> list[Baseline]:
    """The table of fewest entries that is within a step, rounded to nearest; none if it would be huge."""
    curve = job.curve
    whole, frac = job.whole(1 / 2), min(job.in_frac, curve.out_frac - 2 - curve.derivative)
    if whole + frac > _MOST_FOLDED_BITS:
        return []
    points = (np.arange((1 << whole + frac) + 1) + (frac < job.in_frac) / 2) / 2**frac
    steps = np.floor(curve.steps(points) + 1 / 2)
    contents = rtl.Bits.pack(
        2 * steps if curve.derivative else np.maximum(2 * steps - 1, 0), curve.out_frac + 1
    )
    return [Baseline(job, {"KIND": "folded", "WHOLE": whole, "FRAC": frac, "CONTENTS": contents})]


def uniform_linear(job: Job) -> list[Baseline]:
    """The fewest equal pieces that are within a step, with the smallest multiplier that allows.

    While the table is small, twice as many pieces with a smaller multiplier are offered too.
    """
    whole, out_frac = job.whole(2), job.curve.out_frac
    sizes = sorted(itertools.product(range(1, 6), range(out_frac - 3, out_frac + 2)), key=sum)
    found: list[Baseline] = []
    for piece_w in itertools.count(max(whole + (out_frac - 7) // 2, 2)):
        if found and piece_w > 6:
            break
        for guard, frac in sizes:
            if whole + frac > piece_w and (table := _linear_table(job.curve, whole, frac, piece_w, guard)):
                sizes_used = {"WHOLE": whole, "FRAC": frac, "PIECE_W": piece_w, "GUARD": guard}
                found.append(Baseline(job, {"KIND": "linear", **sizes_used, **table}))
                break
        if len(found) == 2:
            break
    return found


def _linear_table(
    curve: Curve, whole: int, frac: int, piece_w: int, guard: int
) -> dict[str, rtl.Parameter] | None:
    """For each piece, the slope and value with the most trailing zeros of those that fit."""
    rows, step = whole + frac - piece_w, 1 << guard
    true = curve.steps(np.arange((1 << whole + frac) + 1) / 2**frac)
    lowest, highest = np.floor(true[:-1]), np.ceil(true[1:])
    if not curve.derivative:
        lowest, highest = np.maximum(lowest, 1) - 1, highest - 1
    ideal = -np.diff(true[:: 1 << rows]) * step / 2
    back = np.arange(1 << rows)[::-1]
    chosen = np.full((3, 1 << piece_w), -1, np.int64)  # trailing zeros, value, slope
    for offset in range(-step // 2, step // 2 + rows):
        slope = np.maximum(ideal.astype(np.int64) + offset, 0)
        rise = sum((back >> i & 1) * (slope[:, None] >> rows - 1 - i) for i in range(rows))
        low = (lowest.reshape(len(slope), -1) * step - rise).max(1).astype(np.int64).clip(0)
        high = ((highest.reshape(len(slope), -1) + 1) * step - 1 - rise).min(1).astype(np.int64)
        zeros = sum(high >> k << k >= low for k in range(1, guard + 2))
        score = np.where(low <= high, zeros + sum(slope % (1 << k) == 0 for k in range(1, guard + 2)), -1)
        chosen = np.where(score > chosen[0], [score, high >> zeros << zeros, slope], chosen)
    if (chosen[0] < 0).any():
        return None
    slope_w = int(chosen[2].max()).bit_length()
    words = chosen[1] << slope_w | chosen[2]
    return {"SLOPE_W": slope_w, "CONTENTS": rtl.Bits.pack(words, curve.out_frac - 1 + guard + slope_w)}
