"""Feature maps as pictures, and predictions as a confusion matrix."""

import base64
import io
import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from PIL import Image

from .result import Confusion

MAX_CHANNELS = 64  # of one layer's map
MAX_SIDE = 64  # pixels of one channel; a larger map is thinned
MAX_CLASSES = 30  # in a matrix; with more, the commonest mistakes are listed instead

_NEGATIVE, _POSITIVE = np.array([33, 102, 172]), np.array([178, 24, 43])
_GAP = 200, 205, 212


def data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _png(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels.round().astype(np.uint8)).save(file, "PNG")
    return data_uri(file.getvalue())


def _thinned(values: np.ndarray, side: int) -> np.ndarray:
    step = math.ceil(max(values.shape[:2]) / side)
    return values[::step, ::step]


def photograph(pixels: np.ndarray) -> str:
    """Integer pixels as they are; floats stretched from black to white."""
    shown = _thinned(pixels, 4 * MAX_SIDE)
    if shown.dtype != np.uint8:
        shown = (shown - float(shown.min())) * (255 / (float(shown.max()) - float(shown.min()) or 1))
    return _png(shown if shown.shape[2] == 3 else shown[..., 0])


class Mosaic(NamedTuple):
    uri: str
    tiles_across: int
    caption: str


def mosaic(values: np.ndarray) -> Mosaic:
    """A map's channels side by side: blue below zero, white at zero and red above."""
    shown = _thinned(values[..., :MAX_CHANNELS], MAX_SIDE).astype(float)
    level = (shown / (np.abs(shown).max() or 1)).transpose(2, 0, 1)[..., None]
    tiles = 255 + np.abs(level) * (np.where(level < 0, _NEGATIVE, _POSITIVE) - 255)
    tiles = tiles.repeat(zoom := max(1, 32 // max(shown.shape[:2])), 1).repeat(zoom, 2)
    count, rows, columns, _ = tiles.shape
    across = min(count, 16)
    sheet = np.full((math.ceil(count / across) * (rows + 1) + 1, across * (columns + 1) + 1, 3), _GAP, float)
    for number, tile in enumerate(tiles):
        top, left = number // across * (rows + 1) + 1, number % across * (columns + 1) + 1
        sheet[top : top + rows, left : left + columns] = tile
    caption = f"{'x'.join(map(str, values.shape))}, from {values.min():g} to {values.max():g}"
    if count < values.shape[2]:
        caption += f"; the first {count} channels"
    return Mosaic(_png(sheet), across, caption)


class Matrix(NamedTuple):
    right: int
    total: int
    classes: list[str]
    counts: list[list[int]]  # [label][predicted]; empty past MAX_CLASSES
    mistakes: list[dict[str, str | int]]


def confusion_matrix(confusion: Confusion) -> Matrix:
    pairs = Counter(zip(map(int, confusion["labels"]), map(int, confusion["predicted"]), strict=True))
    names = dict(enumerate(confusion.get("classes") or ()))
    numbers = sorted({number for pair in pairs for number in pair})
    right = sum(pairs[number, number] for number in numbers)
    names = {number: names.get(number, str(number)) for number in numbers}
    if len(numbers) <= MAX_CLASSES:
        counts = [[pairs[label, predicted] for predicted in numbers] for label in numbers]
        return Matrix(right, pairs.total(), list(names.values()), counts, [])
    mistakes: list[dict[str, str | int]] = [
        {"label": names[label], "predicted": names[predicted], "images": count}
        for (label, predicted), count in pairs.most_common()
        if label != predicted
    ]
    return Matrix(right, pairs.total(), [], [], mistakes[:MAX_CLASSES])
