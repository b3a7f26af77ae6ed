"""MNIST's IDX files, CIFAR-10 and SVHN, as their makers publish them."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import SquashError
from . import cifar
from .containers import Member
from .idx import Idx, labels_beside
from .labels import read_labels
from .pictures import fit_pixels, plan_fitting
from .source import Numbered, Request, Source, Spool, reading


def _source(path: Path, mapped: Callable[[], np.ndarray], request: Request) -> Source:
    """`mapped` gives all the images, as uint8 [n, rows, columns, channels]."""
    count, rows, columns, channels = mapped().shape
    if channels not in (1, 3) or not rows * columns:
        raise SquashError(
            f"{path} holds images of {rows}x{columns}x{channels}, which are neither grey nor RGB"
        )
    notes = plan_fitting(str(path), Counter({(rows, columns, channels): count}), request)
    return Source(
        Numbered(path.name, count), lambda indices: fit_pixels(mapped()[indices], request), notes=notes
    )


def idx_source(path: Path, request: Request) -> Source:
    idx = Idx(path)
    if len(idx.shape) not in (3, 4):
        raise SquashError(f"{path} holds an array of shape {idx.shape}, not images; is it the labels' file?")
    source = _source(path, lambda: idx.mapped().reshape((*idx.shape, 1)[:4]), request)
    if not request.has_labels and (beside := labels_beside(path)):
        source.labels = read_labels(beside, source.names).astype(np.int64)
    return source


def cifar_source(path: Path, batches: list[Member], request: Request) -> Source:
    spool, labels = Spool(path), []
    for batch in batches:
        name = str(path) if batch.name == path.name else str(path / batch.name)
        with reading(name, "a CIFAR-10 batch"), batch.open() as stream:
            pixels, batch_labels = cifar.read_batch(stream.read(), name)
        spool.append(image.tobytes() for image in pixels)
        labels.append(batch_labels)
    source = _source(path, lambda: spool.mapped().reshape(-1, *cifar.PLANES).transpose(0, 2, 3, 1), request)
    source.labels, source.class_names = np.concatenate(labels), list(cifar.CLASSES)
    return source


def svhn_source(path: Path, request: Request) -> Source:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with reading(path, "SVHN's .mat", MatReadError, IndexError, TypeError):
        content = loadmat(path, variable_names=("X", "y"))
        if not {"X", "y"} <= content.keys():
            raise ValueError("it has no X and y")
        pixels, labels = content["X"], content["y"].ravel()
        if pixels.ndim == 3:  # MATLAB drops a last dimension of 1
            pixels = pixels[..., None]
        if pixels.dtype != np.uint8 or pixels.shape[3:] != labels.shape:
            raise ValueError("X is not uint8 [rows, columns, channels, images] with one y for each image")
        if not np.isin(labels, range(11)).all():
            raise ValueError("y has values outside 0..10")
    source = _source(path, lambda: pixels.transpose(3, 0, 1, 2), request)
    source.labels = labels.astype(np.int64) % 10  # the digit 0 has label 10
    source.class_names = list("0123456789")
    return source
