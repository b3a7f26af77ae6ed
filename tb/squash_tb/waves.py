"""Signal layouts for the harness's waves, and the viewers that open them."""

import shutil
import subprocess
from pathlib import Path

TOP = "sq_harness"
SHOWN_LANES = 16  # as many as the harness turns into real numbers
_GTKWAVE_FLAGS = {"bit": "@28", "bus": "@22", "real": "@40420"}


def write_layouts(fst: Path, in_lanes: int, out_lanes: int, in_width: int, out_width: int) -> None:
    """Beside `fst`, write a GTKWave save file (.gtkw) and a Surfer command file (.sucl)."""
    groups = {
        "clock": [("clk", "bit", 1), ("rst", "bit", 1)],
        "input": _side("s_axis", "in_value", in_lanes, in_width),
        "output": [*_side("m_axis", "out_value", out_lanes, out_width), ("frame_error", "bit", 1)],
    }
    gtkwave, surfer = [f'[dumpfile] "{fst.name}"', "[timestart] 0", "*-16.0 0"], []
    for title, signals in groups.items():
        gtkwave += ["@200", f"-{title}"]
        surfer.append(f"divider_add {title}")
        for name, kind, width in signals:
            gtkwave += [_GTKWAVE_FLAGS[kind], f"{TOP}.{name}" + (f"[{width - 1}:0]" if width > 1 else "")]
            surfer.append(f"variable_add {TOP}.{name}")
    fst.parent.mkdir(parents=True, exist_ok=True)
    fst.with_suffix(".gtkw").write_text("\n".join(gtkwave) + "\n")
    fst.with_suffix(".sucl").write_text("\n".join(surfer) + "\n")


def _side(prefix: str, value: str, lanes: int, width: int) -> list[tuple[str, str, int]]:
    handshake = [(f"{prefix}_t{name}", "bit", 1) for name in ("valid", "ready", "last")]
    values = [(f"g_waves.g_lane[{lane}].{value}", "real", 1) for lane in range(min(lanes, SHOWN_LANES))]
    return [*handshake, (f"{prefix}_tdata", "bus", width), *values]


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
