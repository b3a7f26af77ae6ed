"""The FPGAs that squash can plan for and synthesise to, with the resources their data sheets give."""

import re
from dataclasses import dataclass

from .errors import SquashError


@dataclass(frozen=True)
class Family:
    """What all devices of one architecture share."""

    name: str
    lut_inputs: int
    ram_shapes: tuple[
        tuple[int, int], ...
    ]  # (words, bits) of the smallest block, with a read and a write port
    ram_share: float  # that block's share of one counted block RAM: xc7 counts in 36 kbit, and has halves
    lut_ram: bool  # whether LUTs can serve as small RAMs
    multiplier: tuple[int, int]  # the signed operand widths of one DSP multiplier

    def block_rams(self, words: int, bits: int) -> float:
        """How many block RAMs a memory takes, in the best single shape."""
        return self.ram_share * min(
            -(-words // depth) * -(-bits // width) for depth, width in self.ram_shapes
        )


_18_KBIT = ((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1))

ICE40 = Family("ice40", 4, ((256, 16), (512, 8), (1024, 4), (2048, 2)), 1, False, (16, 16))
ECP5 = Family("ecp5", 4, _18_KBIT, 1, True, (18, 18))
XC7 = Family("xc7", 6, _18_KBIT, 0.5, True, (25, 18))
CYCLONE_V = Family(
    "cyclonev", 6, ((256, 40), (512, 20), (1024, 10), (2048, 5), (4096, 2), (8192, 1)), 1, True, (18, 18)
)
FAMILIES = {family.name: family for family in (ICE40, ECP5, XC7, CYCLONE_V)}


@dataclass(frozen=True)
class Device:
    """One part. A Cyclone V's `luts` are ALUTs, two to an ALM, and its `dsps` are 18x18 multipliers."""

    name: str
    family: Family
    luts: int
    flip_flops: int
    block_rams: int
    dsps: int
    nextpnr: str | None = None  # nextpnr's name for it; None where squash only counts area
    package: str | None = None  # the package that it is placed in, unless the user names another


_PARTS = (
    Device("hx1k", ICE40, 1280, 1280, 16, 0, "hx1k", "tq144"),
    Device("hx4k", ICE40, 3520, 3520, 20, 0, "hx4k", "tq144"),
    Device("hx8k", ICE40, 7680, 7680, 32, 0, "hx8k", "ct256"),
    Device("lp1k", ICE40, 1280, 1280, 16, 0, "lp1k", "cm81"),
    Device("lp8k", ICE40, 7680, 7680, 32, 0, "lp8k", "cm81"),
    Device("up3k", ICE40, 2800, 2800, 20, 4, "up3k", "uwg30"),
    Device("up5k", ICE40, 5280, 5280, 30, 8, "up5k", "sg48"),
    Device("lfe5u-12f", ECP5, 12096, 12096, 32, 28, "12k", "CABGA381"),
    Device("lfe5u-25f", ECP5, 24288, 24288, 56, 28, "25k", "CABGA381"),
    Device("lfe5u-45f", ECP5, 43848, 43848, 108, 72, "45k", "CABGA381"),
    Device("lfe5u-85f", ECP5, 83640, 83640, 208, 156, "85k", "CABGA381"),
    Device("lfe5um-45f", ECP5, 43848, 43848, 108, 72, "um-45k", "CABGA381"),
    Device("lfe5um-85f", ECP5, 83640, 83640, 208, 156, "um-85k", "CABGA381"),
    Device("lfe5um5g-45f", ECP5, 43848, 43848, 108, 72, "um5g-45k", "CABGA381"),
    Device("lfe5um5g-85f", ECP5, 83640, 83640, 208, 156, "um5g-85k", "CABGA381"),
    Device("xc7a35t", XC7, 20800, 41600, 50, 90),
    Device("xc7a100t", XC7, 63400, 126800, 135, 240),
    Device("xc7a200t", XC7, 134600, 269200, 365, 740),
    Device("xc7s50", XC7, 32600, 65200, 75, 120),
    Device("xc7k325t", XC7, 203800, 407600, 445, 840),
    Device("xc7z010", XC7, 17600, 35200, 60, 80),
    Device("xc7z020", XC7, 53200, 106400, 140, 220),
    Device("5ceba4", CYCLONE_V, 36960, 73920, 308, 132),
    Device("5csema5", CYCLONE_V, 64140, 128280, 397, 174),
    Device("5cseba6", CYCLONE_V, 83820, 167640, 553, 224),
    Device("5cgxfc9", CYCLONE_V, 227120, 454240, 1220, 684),
)
DEVICES = {part.name: part for part in _PARTS}


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def family(name: str) -> Family:
    """The family called `name`, in any letter case."""
    if _plain(name) not in FAMILIES:
        raise SquashError(f"unknown FPGA family {name!r}: choose from {', '.join(FAMILIES)}")
    return FAMILIES[_plain(name)]


def device(name: str) -> Device:
    """The device called `name`: up5k, iCE40UP5K-SG48, LFE5U-85F-6BG381C, ecp5-85k, 85f, xc7a35tcpg236-1."""
    plain = re.sub(r"^(lattice)?(ice40|ecp5)?", "", _plain(name))
    plain = re.sub(
        r"^(?:lfe5)?(um5g|um|u)?(12|25|45|85)(?:[kf]|$)", lambda m: f"lfe5{m[1] or 'u'}{m[2]}f", plain
    )
    for part in _PARTS:
        if plain.startswith(_plain(part.name)):  # What follows is the package and the speed grade.
            return part
    raise SquashError(f"unknown device {name!r}: choose from {', '.join(DEVICES)}")
