"""Puts a unit's file into a folder that may hold other units, and the user's own files."""

import os
from pathlib import Path

from squash_model.errors import SquashError
from squash_model.files import replacing

_SOURCE_LIST = "files.f"
_HEADING = b"// Written by squash. The function "


def check(folder: Path, top: str) -> list[str]:
    """The units that files.f lists now. It refuses a folder where anything else would be replaced."""
    nearest = next(path for path in [folder, *folder.absolute().parents] if os.path.lexists(path))
    if not nearest.is_dir():
        raise SquashError(f"{nearest} is a file, and a unit needs a folder")
    file, listing = folder / f"{top}.v", folder / _SOURCE_LIST
    names = listing.read_text(errors="replace").split() if listing.exists() else []
    present = [name for name in names if os.path.lexists(folder / name)]
    if os.path.lexists(file) and not _is_unit(file):
        raise SquashError(
            f"{file} is not a unit that squash wrote: move it, or choose another folder or --top"
        )
    if not all(Path(name).name == name and name.endswith(".v") for name in names) or not all(
        _is_unit(folder / name) for name in present
    ):
        raise SquashError(f"{listing} lists more than units that squash wrote: choose another folder")
    return present


def write(folder: Path, top: str, verilog: str) -> Path:
    """Both files are complete before either replaces anything, and files.f never names a missing one."""
    file = folder / f"{top}.v"
    names = sorted({*check(folder, top), file.name})
    with replacing(folder / _SOURCE_LIST) as listing, replacing(file) as draft:
        draft.write_text(verilog)
        listing.write_text("".join(f"{name}\n" for name in names))
    return file


def _is_unit(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(len(_HEADING)) == _HEADING
