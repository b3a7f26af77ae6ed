"""CIFAR-10's binary and Python batches. A pickle is read as data: nothing that it names is ever run."""

import io
import pickle
import re
from typing import Any

import numpy as np

from ..errors import SquashError
from .source import reading

CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
PLANES = (3, 32, 32)
PIXELS = 3 * 32 * 32
BATCH_NAMES = {"test": re.compile(r"test_batch(\.bin)?"), "train": re.compile(r"data_batch_\d(\.bin)?")}


def is_pickle(head: bytes) -> bool:
    return head[:1] == pickle.PROTO and head[1:2] in (b"\2", b"\3", b"\4", b"\5")


def read_batch(content: bytes, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Pixels [n, PIXELS] and labels [n]."""
    pixels, labels = _python_batch(content, name) if is_pickle(content) else _binary_batch(content, name)
    if not np.isin(labels, range(len(CLASSES))).all():
        raise SquashError(f"{name} is not a CIFAR-10 batch: it has labels outside 0..9")
    return pixels, labels.astype(np.int64)


def _binary_batch(content: bytes, name: str) -> tuple[np.ndarray, np.ndarray]:
    if len(content) % (1 + PIXELS):
        raise SquashError(f"{name} is cut short, or is not a CIFAR-10 batch of {1 + PIXELS}-byte records")
    records = np.frombuffer(content, np.uint8).reshape(-1, 1 + PIXELS)
    return records[:, 1:], records[:, 0]


def _python_batch(content: bytes, name: str) -> tuple[np.ndarray, np.ndarray]:
    with reading(name, "a CIFAR-10 batch", AttributeError, LookupError, TypeError):
        batch = {
            _text(key): value for key, value in _Reader(io.BytesIO(content), encoding="bytes").load().items()
        }
        if not {"data", "labels"} <= batch.keys():
            raise ValueError("it has no 'data' and 'labels'")
        labels = batch["labels"].array() if isinstance(batch["labels"], _Inert) else np.array(batch["labels"])
        pixels = batch["data"].array()
        if pixels.dtype != np.uint8 or labels.ndim != 1 or pixels.shape != (len(labels), PIXELS):
            raise ValueError(f"its data are not {PIXELS} bytes for each label")
        return pixels, labels


def _text(value: bytes | str) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value


class _Inert:
    """Stands in for each of numpy's constructors, and only keeps what it is given."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def array(self) -> np.ndarray:
        if self.state:
            _, shape, dtype, by_columns, content = self.state
            order = "F" if by_columns else "C"
        else:
            content, dtype, shape, order = self.arguments
        if not re.fullmatch(r"[iu][1248]", code := _text(dtype.arguments[0])):
            raise ValueError("it holds an array that is not of integers")
        return np.frombuffer(content, code).reshape(shape, order="F" if order == "F" else "C")


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
        ):
            return _Inert
        if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes in protocol 2
            return lambda text, _: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not data")
