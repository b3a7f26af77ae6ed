"""The boards that squash writes bitstreams for. A user's own is a TOML file with a `Board`'s fields."""

import re
import tomllib
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import SquashError
from . import device, plain
from .pll import Clock
from .records import Device, Router

LEAST_BIT_CLOCKS, _MOST_BIT_CLOCKS = 5, 65536  # The receiver needs these to find the middle of a bit.
_PIN = r"[A-Z]{0,2}\d{1,3}"


@dataclass(frozen=True)
class Board:
    """An FPGA with an oscillator and a serial port, on 3.3 V pins."""

    name: str
    device: Device
    oscillator_mhz: float
    oscillator_pin: str
    rx_pin: str  # on which the FPGA receives
    tx_pin: str
    clock_mhz: float = 48  # the highest that is tried
    baud: int = 115_200
    loader: str = ""  # openFPGALoader's name for the board
    oscillator_on_pll_pad: bool = False  # iCE40: whether that pin is the PLL's own
    high_pins: tuple[str, ...] = ()  # that must be driven high

    @property
    def router(self) -> Router:
        assert self.device.family.router
        return self.device.family.router

    @cached_property
    def clocks(self) -> list[Clock]:
        """Those from the PLL at which the serial port works, fastest first."""
        made = self.router.pll.clocks(self.oscillator_mhz)
        clocks = [each for each in made if LEAST_BIT_CLOCKS <= each.mhz * 1e6 / self.baud <= _MOST_BIT_CLOCKS]
        if not clocks:
            raise SquashError(
                f"the {self.device.name}'s PLL makes no clock from {self.oscillator_mhz:g} MHz "
                f"that suits {self.baud:,} baud"
            )
        return clocks

    def clock(self, most_mhz: float) -> Clock:
        """The fastest, up to `most_mhz`."""
        clocks = self.clocks
        if not most_mhz >= clocks[-1].mhz:
            raise SquashError(
                f"{most_mhz:.4g} MHz is too slow for the {self.name}: at {self.baud:,} baud, "
                f"the lowest clock from its PLL is {clocks[-1].mhz:.4g} MHz"
            )
        return next(each for each in clocks if each.mhz <= most_mhz)


BOARDS = {
    each.name: each
    for each in (
        Board("icebreaker", device("up5k-sg48"), 12, "35", "6", "9", 48, 3_000_000, "ice40_generic", True),
        # L2 is the ESP32's GPIO0, which must be high for it to leave the FPGA alone.
        Board("ulx3s", device("85f-6bg381"), 25, "G2", "M1", "L4", 100, 3_000_000, "ulx3s", False, ("L2",)),
        Board("tangnano9k", device("gw1nr-9"), 27, "52", "18", "17", 54, 115_200, "tangnano9k"),
        Board("tangnano20k", device("gw2ar-18"), 27, "4", "70", "69", 108, 115_200, "tangnano20k"),
    )
}
_OTHER_NAMES = {"ulx3s85f": "ulx3s", "ulx3s85k": "ulx3s"}


def board(name: Board | Path | str) -> Board:
    """The board called `name`, in any letter case, or the one that the file `name` describes."""
    if isinstance(name, Board):
        return name
    if Path(name).suffix.lower() == ".toml":
        return _read(Path(name))
    key = _OTHER_NAMES.get(plain(str(name)), plain(str(name)))
    if key not in BOARDS:
        raise SquashError(
            f"unknown board {str(name)!r}: choose from {', '.join(BOARDS)}, or give a .toml file"
        )
    return BOARDS[key]


def _read(file: Path) -> Board:
    try:
        return _parse(file.stem, tomllib.loads(file.read_text("utf-8-sig")))
    except OSError as error:
        raise SquashError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SquashError(f"{file} is not UTF-8 text") from None
    except (tomllib.TOMLDecodeError, SquashError) as error:
        raise SquashError(f"{file}: {error}") from None


def _parse(name: str, given: dict[str, Any]) -> Board:
    known = {field.name: field for field in fields(Board)[1:]}
    if unknown := given.keys() - known:
        raise SquashError(f"a board has no {min(unknown)!r}: it has {', '.join(known)}")
    if missing := [key for key, field in known.items() if field.default is MISSING and key not in given]:
        raise SquashError(f"it lacks {', '.join(missing)}")
    found = Board(name, **{key: _value(key, value) for key, value in given.items()})
    if not found.device.family.router:
        raise SquashError(f"squash cannot place and route for the {found.device.name}")
    pins = [found.oscillator_pin, found.rx_pin, found.tx_pin, *found.high_pins]
    if twice := [pin for pin in pins if pins.count(pin) > 1]:
        raise SquashError(f"pin {twice[0]} has two uses")
    found.clock(found.clock_mhz)
    return found


def _value(key: str, value: Any) -> Any:
    match key, value:
        case "device", str():
            return device(value)
        case "high_pins", list():
            return tuple(_value("tx_pin", each) for each in value)
        case "oscillator_pin" | "rx_pin" | "tx_pin", _ if re.fullmatch(_PIN, str(value).upper(), re.ASCII):
            return str(value).upper()
        case "oscillator_on_pll_pad", bool():
            return value
        case "loader", str() if re.fullmatch(r"\w[\w.-]*", value):
            return value
        case "baud", int() if value >= 300:
            return value
        case "oscillator_mhz" | "clock_mhz", int() | float() if 1 < value < 1000:
            return value
    raise SquashError(f"{value!r} is not {'a pin' if key.endswith('_pin') else f'a value for {key}'}")
