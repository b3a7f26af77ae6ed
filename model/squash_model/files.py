"""Writing a file so that an interruption leaves the old one whole."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which replaces `path` in one step if the block ends well. Makes the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".squash-{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def discard(*results: Path) -> None:
    """Remove an earlier run's results. A command does so first, so that no old pass outlives its failure."""
    for result in results:
        result.unlink(missing_ok=True)
