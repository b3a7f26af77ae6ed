"""`squash board`: a design's bitstream for a board."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from squash_model.errors import SquashError
from squash_model.files import discard, write_whole
from squash_model.targets import boards
from squash_tb import processes
from squash_tb.synthesis.counting import RESOURCES

from ..design import Design
from ..synthesis.design import result_file
from ..synthesis.place import DoesNotFit
from . import routing, shell
from .clients import client_for

RESULTS = Path("build/board")
_SURELY_OVER = 1.3  # times the room, by an estimate
_LOADER = "openFPGALoader"


def board(
    design: Design | Path | str,
    board: boards.Board | Path | str,
    out: Path | str = RESULTS,
    *,
    clock_mhz: float | None = None,
    flash: bool = False,
) -> dict[str, Any]:
    """Write a bitstream with a serial link into `out`, at a clock of up to `clock_mhz` that meets timing.

    With `flash`, openFPGALoader then loads it.
    """
    chosen = boards.board(board)
    folder = design.folder if isinstance(design, Design) else Path(design)
    bitstream, record, log = (
        result_file(folder, chosen.name, suffix, out) for suffix in (chosen.router.suffix, ".json", ".log")
    )
    discard(bitstream, record, log)
    if flash and not chosen.loader:
        raise SquashError(f"--flash needs `loader` in the board's file: {_LOADER}'s name for the board")
    if flash and not shutil.which(_LOADER):
        raise SquashError(f"--flash needs {_LOADER}, which is not on PATH")
    design = design if isinstance(design, Design) else Design.open(design)
    core = client_for(design, chosen).core
    core = core if clock_mhz is None else replace(core, clock_mhz=chosen.clock(clock_mhz).mhz)
    try:
        _check_estimate(design, chosen)
        routed = routing.route(core, chosen)
    except DoesNotFit as error:
        raise DoesNotFit(
            f"{error}\n`squash compile --board {chosen.name}` plans a design that leaves room"
        ) from None
    result = {
        "board": chosen.name,
        "device": chosen.device.name,
        "bitstream": str(bitstream),
        "clock_mhz": routed.clock_mhz,
        "fmax_mhz": routed.fmax_mhz,
        "baud": chosen.baud,
        "identity": shell.identity(core, chosen).hex(),
        "sites": routed.used,
    }
    write_whole(bitstream, routed.bitstream.read_bytes())
    write_whole(log, routed.log.read_bytes())
    write_whole(record, (json.dumps(result, indent=1) + "\n").encode())
    if flash:
        done = processes.run([_LOADER, "--board", chosen.loader, "--write-flash", bitstream.resolve()])
        if done.status:
            raise SquashError(f"{bitstream} is written, but {_LOADER} failed:\n{done.log.strip()}")
    return result


def _check_estimate(design: Design, board: boards.Board) -> None:
    """Spare the wait for synthesis where the planner's estimate leaves no doubt."""
    uses = design.manifest.get("estimate", {}).get(board.device.family.name, {})
    estimate, room = uses.get("with_dsp" if board.device.dsps else "without_dsp", {}), routing.room(board)
    for name, label in RESOURCES.items():
        if estimate.get(name, 0) > _SURELY_OVER * getattr(room, name):
            short = f"it needs an estimated {estimate[name]:,g} {label} of {getattr(room, name):,}"
            raise routing.no_room(board, short)
