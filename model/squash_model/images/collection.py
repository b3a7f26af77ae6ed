"""open_images: find out what a path holds, and give its images in one form."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SquashError
from ..layout import Layout, Shape
from . import arrays, cifar, features
from .classes import as_labels, strangers
from .containers import Member, file_member, members
from .datasets import cifar_source, idx_source, svhn_source
from .folders import SPLITS, folder_source, is_picture, picture_source
from .idx import is_idx
from .labels import one_each, read_labels
from .pictures import FITS, NotAPicture
from .source import Request, Source, reading

ImageSource = str | os.PathLike[str] | np.ndarray | Sequence[Any]  # a path, or the values themselves

_DATA_FILE = re.compile(r".*(idx3.ubyte(\.gz)?|\.mat|\.tar(\.\w+)?|\.tgz|\.zip|\.csv)", re.I)


class Images:
    """Images that are read when they are asked for, as integers or float32 [n, rows, columns, channels]."""

    def __init__(self, source: Source, shape: Shape) -> None:
        self._read, self.shape = source.read, shape
        self.names = source.names
        self.labels = source.labels  # int64 [n], or None
        self.class_names = source.class_names  # the name of each label, or None
        self.note = "; ".join(source.notes)  # what was fitted, chosen or skipped; empty if nothing was

    def __len__(self) -> int:
        return len(self.names)

    def take(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        return self._read(np.asarray(indices, np.intp)) if len(indices) else self.take([0])[:0]

    def batches(self, size: int) -> Iterator[np.ndarray]:
        for start in range(0, len(self), size):
            yield self.take(range(start, min(start + size, len(self))))

    def spread(self, count: int) -> np.ndarray:
        """The indices of at most `count` images, evenly spaced, so that sorted classes are all met."""
        count = min(count, len(self))
        return np.arange(count) * len(self) // max(count, 1)

    def sample(self, count: int) -> np.ndarray:
        return self.take(self.spread(count))

    def subset(self, indices: Sequence[int] | np.ndarray) -> Images:
        """Those images alone, with their names and labels."""
        chosen = np.asarray(indices, np.intp)
        names = [self.names[index] for index in chosen]
        labels = None if self.labels is None else self.labels[chosen]
        source = Source(names, lambda some: self.take(chosen[some]), labels, self.class_names, [self.note])
        return Images(source, self.shape)


def open_images(
    path: ImageSource,
    shape: Shape,
    fit: str = "resize",
    labels: ImageSource | None = None,
    layout: str | Layout = "NCHW",
    split: str = "test",
    classes: Sequence[str] | None = None,
) -> Images:
    """Open a picture, a folder, an archive, an array (.npy or in memory), a CSV or a published data set.

    `shape` is the network's rows, columns and channels, and `fit` says how other sizes are brought to it.
    `labels`, a file or an array, replaces any that come with the images. `layout` is the one that an array
    must have: a name, or a model's input_layout. `split` picks "test" or "train" where `path` holds both.
    `classes` are the network's class names, by which class folders and named labels are numbered.
    """
    for name, value, choices in ("fit", fit, FITS), ("split", split, SPLITS):
        if value not in choices:
            raise SquashError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    rows, columns, channels = shape
    shape = rows, columns, channels
    if isinstance(layout, str):
        layout = arrays.named_layout(layout, shape)
    request = Request(shape, fit, layout, split, classes, has_labels=labels is not None)
    if isinstance(path, str | os.PathLike):
        source = _open(Path(path), request)
    else:
        array, path = arrays.as_array("the images", path), Path("the array")
        source = arrays.array_source(path, lambda: array, request)
    if not source.names:
        raise SquashError(f"{path} holds no images")
    if labels is not None:
        _relabel(source, labels, classes)
    return Images(source, request.shape)


def _relabel(source: Source, labels: ImageSource, classes: Sequence[str] | None) -> None:
    if isinstance(labels, str | os.PathLike):
        origin, values = os.fspath(labels), read_labels(Path(labels), source.names)
    else:
        origin = "the label array"
        values = one_each(origin, arrays.as_array("the labels", labels), source.names)
    if not classes and source.class_names and values.dtype.kind == "U":
        names = set(values.tolist())
        if len(strangers(names, source.class_names)) < len(names):
            classes = source.class_names
    source.labels, source.class_names = as_labels(origin, values, classes)


def _open(path: Path, request: Request) -> Source:
    if not path.exists():
        raise SquashError(f"{path} does not exist")
    files = members(path)
    return _open_file(path, request) if files is None else _open_container(path, files, request)


def _open_file(path: Path, request: Request) -> Source:
    with reading(path, "images"), path.open("rb") as stream:
        head = stream.read(8)
    itself = file_member((path.name,), path)
    suffix = path.suffix.lower()
    if head.startswith(arrays.MAGIC) or suffix == ".npy":
        return arrays.npy_source(path, request)
    if head.startswith(b"MATLAB") or suffix == ".mat":
        return svhn_source(path, request)
    if suffix == ".bin" or cifar.is_pickle(head):
        return cifar_source(path, [itself], request)
    if is_idx(path):
        return idx_source(path, request)
    if suffix in features.SUFFIXES:
        return features.features_source(path, request)
    try:
        return picture_source(path.parent, [itself], request)
    except NotAPicture:
        if is_picture(itself):
            raise
        raise SquashError(
            f"{path} is not a picture, an archive, a .npy, a .csv, or IDX, CIFAR-10 or SVHN data"
        ) from None


def _open_container(path: Path, files: list[Member], request: Request) -> Source:
    if any(map(is_picture, files)):
        return folder_source(path, files, request)
    for split in request.split, *SPLITS:
        if batches := [file for file in files if cifar.BATCH_NAMES[split].fullmatch(file.parts[-1])]:
            batches = [batch for batch in batches if batch.parts[:-1] == batches[0].parts[:-1]]
            source = cifar_source(path, batches, request)
            source.notes.insert(0, f"took {', '.join(batch.parts[-1] for batch in batches)}")
            return source
    for file in files if path.is_dir() else ():
        if _DATA_FILE.fullmatch(name := file.parts[-1]) and name.lower().startswith(SPLITS[request.split]):
            source = _open(path / file.name, request)
            source.notes.insert(0, f"took {file.name}")
            return source
    raise SquashError(f"{path} holds no pictures and no {request.split} set")
