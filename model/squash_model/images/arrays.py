"""An array, in a .npy file or in memory, in the layout of the network's input. It is never fitted."""

import math
from collections.abc import Callable
from pathlib import Path
from tokenize import TokenError

import numpy as np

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


def array_source(path: Path, mapped: Callable[[], np.ndarray], request: Request) -> Source:
    wanted = request.layout.tensor_shape
    array = mapped()
    if array.shape[1:] != wanted:
        raise SquashError(
            f"{path} has shape {array.shape}, but the network takes (N, {', '.join(map(str, wanted))})"
            f" in {request.layout.name} layout"
        )
    if array.dtype.kind not in "iuf":
        raise SquashError(f"{path} holds {array.dtype} values; give integer pixels or floats")
    dtype = np.float32 if array.dtype.kind == "f" else np.uint8

    def read(indices: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(request.layout.to_maps(mapped()[indices]), dtype)

    if array.dtype != np.uint8:
        _check_values(path, mapped, max(1, CHUNK // math.prod(wanted)))
    return Source(Numbered(path.name, len(array)), read)


def _check_values(path: Path, mapped: Callable[[], np.ndarray], step: int) -> None:
    for start in range(0, len(mapped()), step):
        batch = mapped()[start : start + step]
        if batch.dtype.kind == "f":
            good, fault = np.abs(batch) <= np.finfo(np.float32).max, "NaN or an infinite value"
        else:
            good, fault = (batch >= 0) & (batch <= 255), "an integer outside 0..255"
        if not good.all():
            raise SquashError(f"{path}: image {start + np.argwhere(~good)[0, 0]} has {fault}")
