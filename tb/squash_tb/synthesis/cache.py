"""Results kept on disk under a hash of all that went into them."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from squash_model import paths
from squash_model.errors import SquashError


def cached_folder(name: str, inputs: Sequence[object], make: Callable[[Path, Path], None]) -> Path:
    """The folder that `make(results, scratch)` fills. A Path among the `inputs` counts by its content.

    A result appears whole or not at all. The scratch folder is kept only after a failure, for its logs.
    """
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(each.read_bytes() if isinstance(each, Path) else repr(each).encode())
    folder = paths.cache_dir(name) / digest.hexdigest()[:24]
    with FileLock(paths.cache_dir("locks") / f"{name}-{folder.name}"):
        if not folder.is_dir():
            scratch = folder.with_suffix(".work")
            shutil.rmtree(scratch, ignore_errors=True)
            (scratch / "results").mkdir(parents=True)
            try:
                make(scratch / "results", scratch)
            except SquashError as error:
                raise SquashError(f"{error}\nThe logs are in {scratch}") from None
            (scratch / "results").rename(folder)
            shutil.rmtree(scratch)
    return folder
