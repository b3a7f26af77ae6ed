"""What every reader returns, and the pieces that the readers share."""

import os
import pickle
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedIOBase
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ..errors import SquashError
from ..layout import Layout, Shape

MAX_UNPACKED = 64 << 30  # bytes that one compressed file may unpack to
CHUNK = 1 << 20


class Request(NamedTuple):
    """What the caller of open_images asked for."""

    shape: Shape
    fit: str
    layout: Layout
    split: str
    classes: Sequence[str] | None
    has_labels: bool


@dataclass
class Source:
    """Images as [n, rows, columns, channels], read on demand by their indices."""

    names: Sequence[str]
    read: Callable[[np.ndarray], np.ndarray]
    labels: np.ndarray | None = None
    class_names: list[str] | None = None
    notes: list[str] = field(default_factory=list)


class Numbered(Sequence[str]):
    """Names for the images of one file, which take no memory."""

    def __init__(self, file: str, length: int) -> None:
        self._file, self._numbers = file, range(length)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in self._numbers[index]]
        return f"{self._file}[{self._numbers[index]}]"


class Spool:
    """Unpacked bytes in a nameless temporary file, to be read in any order with little memory."""

    def __init__(self, name: str | Path) -> None:
        self._name, self.size = name, 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, pieces: Iterable[bytes]) -> slice:
        """Store the pieces, and return where they lie."""
        start = self.size
        for piece in pieces:
            self.size += self._file.write(piece)
            if self.size > MAX_UNPACKED:
                raise SquashError(f"{self._name} unpacks to more than the limit of {MAX_UNPACKED >> 30} GiB")
        self._file.flush()
        return slice(start, self.size)

    def read(self, place: slice) -> bytes:
        return os.pread(self._file.fileno(), place.stop - place.start, place.start)

    def mapped(self) -> np.ndarray:
        """All the bytes. Their pages leave memory when the array is dropped."""
        return np.memmap(self._file, np.uint8, "r", shape=self.size) if self.size else np.empty(0, np.uint8)


def chunks(stream: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    SyntaxError,
    NotImplementedError,
    LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    pickle.UnpicklingError,
)


@contextmanager
def reading(name: str | Path, what: str, *also: type[Exception]) -> Iterator[None]:
    """Turn a library's complaint about a damaged file into an error that names the file."""
    faults: tuple[type[Exception], ...] = (*_DAMAGE, *also)
    try:
        yield
    except faults as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0] or type(error).__name__
        raise SquashError(f"cannot read {name} as {what}: {cause[:200]}") from error
