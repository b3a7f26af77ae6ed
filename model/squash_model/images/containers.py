"""The files in a folder, a tar or a zip, as one kind of list. Nothing is unpacked by name."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ..errors import SquashError
from .source import Spool, chunks, reading


class Member(NamedTuple):
    parts: tuple[str, ...]  # its path inside the container
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def file_member(parts: tuple[str, ...], file: str | Path) -> Member:
    return Member(parts, lambda: open(file, "rb"))


def members(path: Path) -> list[Member] | None:
    """The visible files in order of their paths, or None if `path` is not a container."""
    if path.is_dir():
        with reading(path, "a folder"):
            found = _walk(path, (), {path.resolve()})
    elif path.name.lower().endswith(".zip"):
        found = _zip(path)
    elif path.name.lower().endswith((".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2")):
        found = _tar(path)
    else:
        return None
    visible = (member for member in found if not any(map(_hidden, member.parts)))
    return sorted(visible, key=lambda member: member.parts)


def _hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def _walk(folder: Path, parts: tuple[str, ...], above: set[Path]) -> list[Member]:
    """Links are followed, except those that lead back to a folder `above`."""
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                found.append(file_member((*parts, entry.name), entry.path))
            elif entry.is_dir() and not _hidden(entry.name) and (real := Path(entry).resolve()) not in above:
                found += _walk(real, (*parts, entry.name), above | {real})
    return found


def _zip(path: Path) -> list[Member]:
    with reading(path, "a zip file"):
        archive = zipfile.ZipFile(path)
    files = [entry for entry in archive.infolist() if not entry.is_dir()]
    if any(entry.flag_bits & 1 for entry in files):
        raise SquashError(f"{path} needs a password; unpack it first")
    return [Member(PurePosixPath(entry.filename).parts, partial(archive.open, entry)) for entry in files]


def _tar(path: Path) -> list[Member]:
    """A compressed tar can only be read from its start, so it is read once, into a spool."""
    spool, found = Spool(path), []

    def reopen(place: slice) -> IO[bytes]:
        return io.BytesIO(spool.read(place))

    with reading(path, "a tar file"), tarfile.open(path) as archive:
        places: dict[str, slice] = {}
        for entry in archive:
            if entry.isfile() and (stream := archive.extractfile(entry)):
                places[entry.name] = spool.append(chunks(stream))
            elif entry.islnk() and entry.linkname in places:
                places[entry.name] = places[entry.linkname]
        # tarfile takes a file that is cut between two members for a whole one.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError("it is cut short")
    for name, place in places.items():
        found.append(Member(PurePosixPath(name).parts, partial(reopen, place)))
    return found
