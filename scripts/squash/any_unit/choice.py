"""Chooses the logic for a function in its formats, and writes it out as one Verilog file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from squash_model import fit, rtl, units
from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_model.plan.top import check_name
from squash_model.units import shipped, truth
from squash_model.units.record import Sizes
from squash_tb.dut import Dut
from squash_tb.exhaustive import unit_top
from squash_tb.units import Unit

_INCLUDE = re.compile(r'^ *`include "(.*)"\n', re.M)


@dataclass(frozen=True)
class Choice:
    """A module of the library with its parameters, under a top of its own."""

    top: str
    function: truth.Truth
    source: QFormat
    result: QFormat
    module: str
    parameters: rtl.Parameters  # all but PIPELINE
    method: str  # in words
    latency: int  # with PIPELINE = 1
    twin: Callable[[np.ndarray], np.ndarray]
    algorithm: truth.Curve  # what y stays within `steps` of
    steps: int = 1

    def dut(self, pipeline: int = 0) -> Dut:
        return Dut(self.top, {"PIPELINE": pipeline}, (), {f"{self.top}.v": self.verilog})

    @cached_property
    def verilog(self) -> str:
        """The top, and then every module under it, named after the top and with its includes written out."""
        files = rtl.standalone(self.top, {f"{self.top}.v": self._top()})

        def whole(name: str) -> str:
            return _INCLUDE.sub(lambda found: whole(found[1]), files[name])

        parts = [whole(name) for name in files if name.endswith(".v") and name != f"{self.top}.v"]
        return "\n".join([files[f"{self.top}.v"], "// verilator lint_off DECLFILENAME\n", *parts])

    def _top(self) -> str:
        source, result = self.source, self.result
        name = self.function.name.encode("unicode_escape").decode()
        about = (
            f"The function {name}, from {source} to {result}. Do not edit.\n//\n"
            f"// Method: {self.method}. Beyond its range, y saturates.\n"
            f"// Latency: 0, or with PIPELINE = 1, {self.latency} clocks on which ce is high."
        )
        return rtl.module_file(about, unit_top(self.top, self.module, self.parameters, source, result))


def choose(function: str | truth.Curve, source: QFormat, result: QFormat, top: str | None = None) -> Choice:
    """The library's own unit where it has one in these formats, and otherwise sq_piecewise. Unproved."""
    fit.check_formats(source, result)
    name = truth.plain_name(function) if isinstance(function, str) else ""
    record = units.FUNCTIONS.get(name)
    true = truth.find(record.stands_for if record else function)
    top = top or "squash_" + re.sub(r"\W", "", name if record else true.name, flags=re.ASCII)[:40]
    check_name(top)
    common = partial(Choice, top, true, source, result)
    sizes = Sizes(source.width + (not source.signed), source.frac, result.frac)

    if record and not record.unbounded:
        own = record.output_format(*sizes[:3])
        if (
            (own.width, own.signed) == (result.width, result.signed)
            and sizes.in_width >= 2
            and sizes.in_frac <= 64
            and 1 <= result.frac <= record.max_out_frac
        ):
            unit = Unit(name, *sizes)
            parameters = {key: value for key, value in unit.parameters.items() if key != "PIPELINE"}
            method, algorithm = f"the library's unit for {name}", partial(units.algorithm, name)
            return common(
                f"sq_{name}", parameters, method, record.clocks(sizes), unit.twin, algorithm, record.steps
            )
        if record.algorithm:
            raise SquashError(
                f"{name} is built only with an output of {'Q' if own.signed else 'UQ'}0.n, and n from 1: "
                f"for {result}, ask for {record.stands_for}"
            )
    tuned = shipped.tables().get(shipped.label(name, sizes)) if name in shipped.RECTIFIERS else None
    pieces = (
        tuned if tuned and (tuned.source, tuned.result) == (source, result) else fit.fit(true, source, result)
    )
    return common("sq_piecewise", pieces.parameters, str(pieces), pieces.latency, pieces.twin, true)
