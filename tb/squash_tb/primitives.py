"""Simulation models of FPGA cells, for netlists and for modules that instantiate primitives."""

import re
from dataclasses import replace

from squash_model.targets import FAMILIES

from . import tools
from .dut import Dut

_LEFT_OUT = re.compile(
    r"\bspecify\b.*?\bendspecify\b"  # delays
    r"|`SB_DFF_INIT|initial Q <= INIT;"  # power-up values, which would hide a missing reset
    r"|`ICE40_DEFAULT_ASSIGNMENT_\w(\([^)]*\))?",
    re.DOTALL,
)


def with_primitives(dut: Dut, family: str) -> Dut:
    """`dut` with Yosys's models of the cells that it names. Their flip-flops have no power-up value."""
    cell_models = FAMILIES[family].synthesis.cell_models
    assert cell_models, f"Yosys has no models of the {family} cells"
    file = tools.find("yosys").resolve().parents[1] / "share" / "yosys" / cell_models
    library = _LEFT_OUT.sub("", file.read_text())
    models = {found[1]: found[0] for found in re.finditer(r"(?ms)^module (\w+).*?^endmodule", library)}
    text = "\n".join(dut.files.values())
    used: set[str] = set()
    while new := set(re.findall(r"\w+", text)) & models.keys() - used:
        used |= new
        text = "\n".join(models[name] for name in new)
    return replace(dut, texts={**dut.texts, "cells.v": "".join(models[name] + "\n" for name in sorted(used))})
