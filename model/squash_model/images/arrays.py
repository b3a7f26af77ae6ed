"""An array, in a .npy file or in memory, in the layout of the network's input. It is never fitted."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..errors import SquashError
from ..layout import INTERLEAVED, PLANAR, Layout, Shape
from .source import CHUNK, Numbered, Request, Source, reading

MAGIC = b"\x93NUMPY"


def named_layout(name: str, shape: Shape) -> Layout:
    rows, columns, channels = shape
    layouts = {
        "NCHW": Layout(shape, PLANAR, (channels, rows, columns)),
        "NHWC": Layout(shape, INTERLEAVED, shape),
        "NHW": Layout(shape, PLANAR, (rows, columns)),
        "flat": Layout(shape, PLANAR, (math.prod(shape),)),
    }
    if name not in layouts:
        raise SquashError(
            f"layout must be one of {', '.join(layouts)} or a model's input_layout, not {name!r}"
        )
    return layouts[name]


def map_npy(path: Path) -> np.ndarray:
    with reading(path, "a .npy array", TokenError):
        return np.lib.format.open_memmap(path, "r")


def npy_source(path: Path, request: Request) -> Source:
    """The file is mapped afresh for each batch, so that pages already read leave memory."""
    return array_source(path, lambda: map_npy(path), request)


def as_array(name: str, values: Sequence[Any] | np.ndarray) -> np.ndarray:
    with reading(name, "an array", TypeError):
        return np.asarray(values)


def array_source(
    path: Path, mapped: Callable[[], np.ndarray], request: Request, whole: bool = False
) -> Source:
    """`whole` says that floats stand for integers."""
    wanted = request.layout.tensor_shape
    array = mapped()
    if array.shape[1:] != wanted:
        raise SquashError(
            f"{path} has shape {array.shape}, but the network takes (N, {', '.join(map(str, wanted))})"
            f" in {request.layout.name} layout"
        )
    if array.dtype.kind not in "iuf":
        raise SquashError(f"{path} holds {array.dtype} values; give integers or floats")
    dtype: DTypeLike
    if array.dtype.kind == "f" and not whole:
        _extremes(path, mapped, np.finfo(np.float32).max)
        dtype = np.float32
    elif array.itemsize <= 2:
        dtype = array.dtype.newbyteorder("=")
    else:  # numpy's default type says nothing of what the integers are
        low, high = _extremes(path, mapped, 2.0**53)
        dtype = np.uint8 if low >= 0 and high <= 255 else np.int64

    def read(indices: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(request.layout.to_maps(mapped()[indices]), dtype)

    return Source(Numbered(path.name, len(array)), read)


def _extremes(
    path: Path, mapped: Callable[[], np.ndarray], limit: float | np.floating
) -> tuple[float, float]:
    """The least and greatest of zero and the values, which must not pass `limit` in size."""
    low = high = 0.0
    step = max(1, CHUNK // math.prod(mapped().shape[1:]))
    for start in range(0, len(mapped()), step):
        batch = mapped()[start : start + step].astype(np.float64)
        if not (good := np.abs(batch) <= limit).all():
            image = start + np.argwhere(~good)[0, 0]
            raise SquashError(f"{path}: image {image} has NaN, or an infinite or huge value")
        low, high = min(low, batch.min()), max(high, batch.max())
    return low, high
