"""Replaces a design's files in a folder that may hold the user's files too.

The new files are first written to a draft folder, and one rename marks it complete. Only then do they move
into place. If that is cut short, whoever opens the folder next finishes it, so a design is old or new, whole.
"""

import fcntl
import hashlib
import itertools
import json
import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from squash_model.errors import SquashError

MANIFEST = "manifest.json"
FORMAT = "squash-design"
FORMAT_VERSION = 2
_DRAFT, _READY = ".squash-draft", ".squash-ready"


def fingerprint(content: bytes) -> dict[str, Any]:
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest, or None if the folder has no file of that name."""
    if (folder / _READY).is_dir():
        with _locked(folder):
            _finish(folder)
    return _parse(folder / MANIFEST)


def _parse(file: Path) -> dict[str, Any] | None:
    if not os.path.lexists(file):
        return None
    try:
        manifest = json.loads(file.read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError
        if manifest["format_version"] > FORMAT_VERSION:
            raise SquashError(
                f"{file} has format version {manifest['format_version']}, and this squash reads up to "
                f"{FORMAT_VERSION}: upgrade squash"
            )
        if any(Path(name).name != name or entry["bytes"] < 0 for name, entry in manifest["files"].items()):
            raise ValueError
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        raise SquashError(f"{file} is damaged, or squash did not write it") from None
    return manifest


def check_target(folder: Path) -> None:
    """Fail now, rather than after the work, if `folder` cannot take a design."""
    if folder.exists() and not folder.is_dir():
        raise SquashError(f"{folder} is a file, and a design needs a folder")
    read_manifest(folder)


def install(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Make `files`, which include the manifest, the folder's design. Returns notes for the user."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        _finish(folder)
        old = _parse(folder / MANIFEST)
        ours = {*old["files"], MANIFEST} if old else set()
        foreign = [name for name in files if os.path.lexists(folder / name) and name not in ours]
        if foreign := foreign + [name for name in files if (folder / name).is_dir()]:
            raise SquashError(
                f"{folder / foreign[0]} is not squash's to replace: move it, or choose another folder"
            )
        draft = folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            for name, content in files.items():
                (draft / name).write_bytes(content)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
            raise
        held = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
        try:
            draft.rename(folder / _READY)
            return _finish(folder)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, held)


def _finish(folder: Path) -> list[str]:
    """Move a complete draft into place, the manifest last. It can be run again from any point."""
    ready, notes = folder / _READY, []
    if new := _parse(ready / MANIFEST):
        old = _parse(folder / MANIFEST)
        for name, written in old["files"].items() if old else ():
            file = folder / name
            if not file.is_file() or (name in new["files"] and not (ready / name).exists()):
                continue
            if fingerprint(file.read_bytes()) == written:
                if name not in new["files"]:
                    file.unlink()
            elif name in new["files"]:
                spares = (folder / f"{name}.edited{number or ''}" for number in itertools.count())
                kept = file.rename(next(spare for spare in spares if not os.path.lexists(spare)))
                notes.append(f"{file} had been changed, and is kept as {kept.name}.")
        for file in sorted(ready.iterdir(), key=lambda file: file.name == MANIFEST):
            file.replace(folder / file.name)
    if ready.is_dir():
        ready.rmdir()
    return notes


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
