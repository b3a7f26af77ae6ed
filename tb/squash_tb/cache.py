"""The one cache: results kept on disk under a hash of all that went into them."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from squash_model import paths
from squash_model.errors import SquashError

UNUSED_DAYS = 30  # after which a result is forgotten


def cached_folder(name: str, inputs: Sequence[object], make: Callable[[Path, Path], None]) -> Path:
    """The folder that `make(results, scratch)` fills. A Path among the `inputs` counts by its content.

    A result appears whole or not at all. The scratch folder is kept only after a failure, for its logs.
    """
    digest = hashlib.sha256()
    for each in inputs:
        content = each.read_bytes() if isinstance(each, Path) else each
        digest.update(hashlib.sha256(content if isinstance(content, bytes) else repr(each).encode()).digest())
    folder = paths.cache_dir(name) / digest.hexdigest()[:24]
    with FileLock(paths.cache_dir("locks") / f"{name}-{folder.name}"):
        if not folder.is_dir():
            _forget_unused(folder.parent)
            scratch = folder.with_suffix(".work")
            shutil.rmtree(scratch, ignore_errors=True)
            (scratch / "results").mkdir(parents=True)
            try:
                make(scratch / "results", scratch)
            except SquashError as error:
                raise type(error)(f"{error}\nThe logs are in {scratch}") from None
            (scratch / "results").rename(folder)
            shutil.rmtree(scratch)
        os.utime(folder)
    return folder


def _forget_unused(results: Path) -> None:
    for folder in results.iterdir():
        with suppress(FileNotFoundError):  # Another process has just finished with it.
            if time.time() - folder.stat().st_mtime > UNUSED_DAYS * 86400:
                shutil.rmtree(folder, ignore_errors=True)
