"""Signal layouts for the harness's waves, and the viewers that open them."""

import math
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .bus import Bus

HARNESS = "sq_harness"
SHOWN_LANES = 16  # as many as the harness turns into real numbers
ANNOUNCEMENT = "waves round the failure: "
_GTKWAVE_FLAGS = {"bit": "@28", "bus": "@22", "count": "@24", "real": "@40420"}
_CLOCKS_LEFT_OF_CURSOR = 12
_CLOCKS_A_FRAME = 6.5  # GTKWave's zoom is minus the logarithm of the time in a frame of 200 pixels.

Signal = tuple[str, str, int]  # its name, its kind and its width


@dataclass(frozen=True)
class Layout:
    """The signals worth showing. With `expected`, the harness was given the right outputs too."""

    source: Bus
    sink: Bus
    expected: bool = False

    def write(self, fst: Path, cursor: int = 0, period: int = 10_000) -> None:
        """Beside `fst`, write a GTKWave save file (.gtkw) and a Surfer command file (.sucl).

        They open after `cursor` clocks, each of `period` time steps.
        """
        start, zoom = max(cursor - _CLOCKS_LEFT_OF_CURSOR, 0) * period, -math.log2(_CLOCKS_A_FRAME * period)
        gtkwave = [f'[dumpfile] "{fst.name}"', f"[timestart] {start}", f"*{zoom:.1f} {cursor * period}"]
        surfer = []
        for title, signals in self._groups().items():
            gtkwave += ["@200", f"-{title}"]
            surfer.append(f"divider_add {title}")
            for name, kind, width in signals:
                bits = f"[{width - 1}:0]" if width > 1 else ""
                gtkwave += [_GTKWAVE_FLAGS[kind], f"{HARNESS}.{name}{bits}"]
                surfer.append(f"variable_add {HARNESS}.{name}")
        surfer.append(f"cursor_set {cursor * period}")
        fst.parent.mkdir(parents=True, exist_ok=True)
        fst.with_suffix(".gtkw").write_text("\n".join(gtkwave) + "\n")
        fst.with_suffix(".sucl").write_text("\n".join(surfer) + "\n")

    def _groups(self) -> dict[str, list[Signal]]:
        counts = [("g_waves.clock", "count", 64), ("g_waves.sample", "count", 64)]
        groups = {"clock": [("clk", "bit", 1), ("rst", "bit", 1), *counts]}
        if self.expected:
            groups["scoreboard"] = [
                ("g_waves.mismatch", "bit", 1),
                ("g_waves.lane", "count", 64),
                ("g_waves.expected_value", "real", 1),
                ("g_waves.actual_value", "real", 1),
                ("g_waves.expected", "bus", self.sink.width),
            ]
        groups["input"] = _side("s_axis", "in_value", self.source)
        groups["output"] = [*_side("m_axis", "out_value", self.sink), ("frame_error", "bit", 1)]
        return groups


def _side(prefix: str, value: str, bus: Bus) -> list[Signal]:
    handshake = [(f"{prefix}_t{name}", "bit", 1) for name in ("valid", "ready", "last")]
    values = [(f"g_waves.g_lane[{lane}].{value}", "real", 1) for lane in range(min(bus.lanes, SHOWN_LANES))]
    return [*handshake, (f"{prefix}_tdata", "bus", bus.width), *values]


def announce(fst: Path) -> str:
    """The line of a failure's message that names its waves."""
    return f"{ANNOUNCEMENT}{fst} (layouts: .gtkw and .sucl)"


def viewer_commands(fst: Path) -> list[list[str]]:
    return [
        ["surfer", str(fst), "--command-file", str(fst.with_suffix(".sucl"))],
        ["gtkwave", str(fst), str(fst.with_suffix(".gtkw"))],
    ]


def open_viewer(fst: Path) -> bool:
    """Start Surfer or GTKWave on `fst` and leave it running. False if neither is installed."""
    for command in viewer_commands(fst):
        if shutil.which(command[0]):
            quiet = subprocess.DEVNULL
            subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
            return True
    return False
