"""A scored core's area, beside that of our smallest unit whose error is no greater."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from squash_model import units
from squash_model.errors import SquashError
from squash_model.fixed import Format, QFormat
from squash_model.units import paper
from squash_model.units.truth import Truth
from squash_tb.cores.area import area
from squash_tb.cores.job import Job, Score, score
from squash_tb.dut import Dut
from squash_tb.options import Options
from squash_tb.parallel import run_all
from squash_tb.synthesis import netlist
from squash_tb.synthesis.counting import Area
from squash_tb.units import Unit

from ..any_unit import choose

_SCREENED_CODES = 1 << 18  # on which the model picks each unit's output width


@dataclass(frozen=True)
class Rival:
    name: str
    dut: Dut
    input: QFormat
    output: QFormat


def beside_ours(job: Job, scored: Score, true: Truth, family: str, options: Options) -> dict[str, Any]:
    """Our unit's error and latency come from scoring its RTL on the same inputs."""
    result = {"family": family, "core": _side(scored.core.source.top, area(scored.core, family), scored)}
    limit, span = scored.errors.max_error, job.span
    codes = np.asarray(span.codes(options.seed)[:: -(-min(span.size, 1 << 24) // _SCREENED_CODES)])
    pipeline = int(scored.latency > 1)
    rivals = list(_library_units(job, true, codes, limit, pipeline))
    rivals = rivals or list(_generated_units(job, scored, true, pipeline))
    areas = run_all(lambda rival: netlist.area(rival.dut, family, block_ram=False), rivals)
    for size, rival in sorted(zip(areas, rivals, strict=True), key=lambda pair: pair[0].luts):
        between = span.low * job.input.step, span.high * job.input.step
        with tempfile.TemporaryDirectory(prefix="squash-") as folder:
            files, dut = rival.dut.stage(Path(folder)), rival.dut
            ours = Job(files, job.truth, rival.input, rival.output, between, dut.module, dut.parameters)
            measured = score(ours, replace(options, waves=False))
        if measured.errors.max_error <= limit:
            return {**result, "ours": _side(rival.name, size, measured)}
    return {**result, "ours": None}


def _side(name: str, size: Area, scored: Score) -> dict[str, Any]:
    figures = {"luts": size.luts, "flip_flops": size.flip_flops, "max_error": scored.errors.max_error}
    return {"module": name, **figures, "latency": scored.latency}


def _library_units(job: Job, true: Truth, codes: np.ndarray, limit: float, pipeline: int) -> Iterator[Rival]:
    """Each unit for this function, at each level, with the narrowest output that keeps within `limit`."""
    source = QFormat(job.input.width + (not job.input.signed), True, job.input.frac)
    wanted = job.truth(codes * source.step)
    for name, record in units.FUNCTIONS.items():
        if not np.array_equal(record.exact(codes * source.step), true(codes * source.step)):
            continue
        for q in paper.LEVELS if record.has_q else [4]:
            for out_frac in range(1, record.max_out_frac + 1):
                try:
                    unit = Unit(name, source.width, source.frac, out_frac, q, pipeline)
                    outputs = unit.twin(codes)
                except SquashError:  # It has no such format.
                    continue
                if np.abs(outputs * 2.0**-out_frac - wanted).max() <= limit:
                    output = QFormat(unit.output.width, unit.output.signed, out_frac)
                    yield Rival(str(unit), unit.bare(), source, output)
                    break


def _generated_units(job: Job, scored: Score, true: Truth, pipeline: int) -> Iterator[Rival]:
    """What `squash unit` builds with a step within the core's error, or one so near that it may do."""
    limit = scored.errors.max_error
    if limit < 2.0**-64:
        return
    for frac in {max(math.ceil(-math.log2(limit * slack)), 0) for slack in (1, 1.1)}:
        low, high = (end * 2.0**frac for end in scored.errors.truth_range)
        codes = Format.holding(math.floor(low), math.ceil(high))
        output = QFormat(codes.width, codes.signed, frac)
        try:
            choice = choose(true.function, job.input, output, "squash_unit")
        except SquashError:  # The function is too wide or too rough, or not finite everywhere.
            continue
        name = f"squash unit {true.name} --in {job.input} --out {output}"
        yield Rival(name, choice.dut(pipeline), job.input, output)
