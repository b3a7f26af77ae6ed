"""The FPGAs that squash plans for and synthesises to. A family is one file here, named in `_FILES`."""

import re
from dataclasses import replace

from ..errors import SquashError
from . import cyclonev, ecp5, gowin, ice40, xc7
from .records import Device, Family

__all__ = ["DEFAULT_FAMILY", "DEVICES", "FAMILIES", "LEAVES", "Device", "Family", "device", "family"]

_FILES = (ice40, ecp5, xc7, cyclonev, gowin)
FAMILIES: dict[str, Family] = {file.FAMILY.name: file.FAMILY for file in _FILES}
DEVICES: dict[str, Device] = {part.name: part for file in _FILES for part in file.DEVICES}
DEFAULT_FAMILY = xc7.FAMILY  # whose costs count where no device is named
LEAVES = ("portable", *(name for name, each in FAMILIES.items() if each.has_leaves))


def plain(name: str) -> str:
    """A name without its letter case and separators."""
    return re.sub(r"[-_ ]", "", name.lower())


def family(name: str) -> Family:
    """The family called `name`, in any letter case."""
    if plain(name) not in FAMILIES:
        raise SquashError(f"unknown FPGA family {name!r}: choose from {', '.join(FAMILIES)}")
    return FAMILIES[plain(name)]


def device(name: str) -> Device:
    """The device called `name`: up5k, iCE40UP5K-SG48, LFE5U-85F-6BG381C, ecp5-85k, 85f, xc7a35tcpg236-1.

    Where it can be routed, a package or a speed grade that is named becomes its only one.
    """
    for part in DEVICES.values():
        spelling = f"(?:lattice)?(?:{part.family.name})?(?:{part.pattern or plain(part.name)})"
        if found := re.match(spelling, plain(name)):
            return _ordered(part, plain(name)[found.end() :]) if part.packages else part
    raise SquashError(f"unknown device {name!r}: choose from {', '.join(DEVICES)}")


def _ordered(part: Device, ending: str) -> Device:
    """`ending` is the rest of a part's number: its grade, its package, its temperature range and its reel."""
    grade, package = re.findall(r"^(\d?)(.*?)[cie]?(?:tr(?:50|1k)?)?$", ending, re.DOTALL)[0]
    if grade and grade not in part.grades:
        known = f": choose from {', '.join(part.grades)}" if part.grades else ""
        raise SquashError(f"the {part.name} has no speed grade {grade}{known}")
    part = replace(part, grades=(grade,)) if grade else part
    return part.in_package(package) if package else part
