"""The area and Fmax of GELU, SiLU, softplus, softmax and units from `squash unit`, beside uniform pieces."""

import operator
from functools import partial
from pathlib import Path
from typing import Any

from tabulate import tabulate

from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_model.targets import FAMILIES
from squash_model.units import shipped, truth
from squash_model.units.softmax import Softmax
from squash_tb.dut import Dut
from squash_tb.parallel import run_all
from squash_tb.units import Unit

from ..any_unit import choose
from ..synthesis import area, fmax
from .unit_baselines import rectifier

Row = dict[str, Any]

_Q3_12 = QFormat.parse("Q3.12")
_COMPARED = (*shipped.RECTIFIERS, "mish")
_OTHERS = [
    ("hard_swish", "Q3.4", "Q3.4"),
    ("elu", "Q7.8", "Q7.8"),
    ("exp", "Q3.12", "UQ4.12"),
    ("sqrt", "UQ8.8", "UQ4.8"),
    ("sin", "Q2.13", "Q1.14"),
]
_SOFTMAXES = [Softmax(8, 4, 8, 10), Softmax(16, 12, 12, 10), Softmax(16, 8, 12, 1000)]


def run(out: Path) -> dict[str, Any]:
    jobs = [*(partial(_compared, name) for name in _COMPARED), *(partial(_other, *each) for each in _OTHERS)]
    rows = [row for found in run_all(operator.call, jobs, progress="units") for row in found]
    softmaxes = [_clocked(Dut("sq_softmax", each.parameters)) | each.parameters for each in _SOFTMAXES]
    print("Combinational, in LUTs, with no RAM or DSP; and pipelined, on an iCE40 HX8K")
    print(tabulate(rows, "keys", floatfmt=".0f"))
    print("\nsq_softmax, on an iCE40 HX8K")
    print(tabulate(softmaxes, "keys", floatfmt=".0f"))
    return {"units": rows, "softmax": softmaxes}


def _compared(name: str) -> list[Row]:
    function = truth.find(name)
    baseline = rectifier.uniform_linear(function, _Q3_12)
    if rectifier.max_error(baseline, function, _Q3_12) > _Q3_12.step:
        raise SquashError(f"the baseline for {name} is more than a step out")
    if name in shipped.RECTIFIERS:
        plain, pipelined = (Unit(name, pipeline=pipeline).bare() for pipeline in (0, 1))
    else:
        plain, pipelined = map(choose(name, _Q3_12, _Q3_12).dut, (0, 1))
    return [
        {"design": plain.module, "formats": "Q3.12 to Q3.12", **_luts(plain), **_clocked(pipelined)},
        {"design": f"uniform linear {name}", "formats": "Q3.12 to Q3.12", **_luts(baseline)},
    ]


def _other(name: str, source: str, result: str) -> list[Row]:
    unit = choose(name, QFormat.parse(source), QFormat.parse(result))
    return [{"design": unit.top, "formats": f"{source} to {result}", **_luts(unit.dut())}]


def _luts(dut: Dut) -> Row:
    return {family: area(dut, family, block_ram=False).luts for family in FAMILIES}


def _clocked(dut: Dut) -> Row:
    timing = fmax(dut, "hx8k")
    used = timing.area
    return {"LUTs": used.luts, "flip-flops": used.flip_flops, "RAMs": used.block_rams, "MHz": timing.mhz}
