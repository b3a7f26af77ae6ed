"""IDX files, the format of MNIST and its relatives, plain or gzipped."""

import gzip
import math
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from ..errors import SquashError
from .source import Spool, chunks, reading

_GZIP = b"\x1f\x8b"
_BYTES = b"\0\0\x08"  # an IDX file of unsigned bytes


def is_idx(path: Path) -> bool:
    with reading(path, "a gzip file"), _open(path) as stream:
        return stream.read(len(_BYTES)) == _BYTES


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as stream:
        packed = stream.read(len(_GZIP)) == _GZIP
    return gzip.open(path) if packed else path.open("rb")


class Idx:
    """An IDX file's array."""

    def __init__(self, path: Path) -> None:
        self._spool = Spool(path)
        with reading(path, "an IDX file", IndexError), _open(path) as stream:
            dimensions = stream.read(4)[3]
            self.shape = tuple(np.frombuffer(stream.read(4 * dimensions), ">u4", dimensions).tolist())
            self._spool.append(chunks(stream))
        if self._spool.size != math.prod(self.shape):
            raise SquashError(
                f"{path} is cut short or damaged: its header promises {math.prod(self.shape):,} bytes"
                f" and it has {self._spool.size:,}"
            )

    def mapped(self) -> np.ndarray:
        return self._spool.mapped().reshape(self.shape)


def labels_beside(images: Path) -> Path | None:
    """t10k-labels-idx1-ubyte, plain or gzipped, for t10k-images-idx3-ubyte."""
    name = images.name.removesuffix(".gz").replace("images", "labels").replace("idx3", "idx1")
    candidates = (images.with_name(name), images.with_name(name + ".gz"))
    return next((path for path in candidates if "images" in images.name and path.is_file()), None)
