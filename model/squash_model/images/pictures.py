"""Picture files as a viewer shows them, and fitting images to a network's input."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..errors import SquashError
from ..layout import Shape
from .source import Request, counted, reading

FITS = {"resize": "resized", "crop": "scaled and cropped", "pad": "padded"}
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
SUFFIXES = tuple(f".{s}" for s in "jpg jpeg jfif png bmp gif pbm pgm ppm pnm tif tiff webp avif".split())  # noqa: SIM905

_MODES = {1: "L", 3: "RGB"}
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap rows and columns
_FILTER = Image.Resampling.BILINEAR


class NotAPicture(SquashError):
    """The file does not begin as any of the FORMATS does."""


@contextmanager
def _opened(stream: IO[bytes], name: str) -> Iterator[Image.Image]:
    with stream, reading(name, "a picture", Image.DecompressionBombError):
        try:
            picture = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            raise NotAPicture(f"{name} is not a picture, or is cut short") from None
        yield picture


def picture_shape(stream: IO[bytes], name: str, request: Request) -> Shape:
    """A picture's shape, from its header."""
    with _opened(stream, name) as picture:
        columns, rows = picture.size
        # Looking for EXIF decodes a whole PNG, and a turn cannot make a picture fit a square.
        # Pillow has already turned a TIFF's size.
        may_turn = request.shape[0] != request.shape[1] and picture.format != "TIFF"
        if may_turn and picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            rows, columns = columns, rows
        grey = picture.mode != "P" and Image.getmodebase(picture.mode) == "L"
        return rows, columns, 1 if grey else 3


def read_picture(stream: IO[bytes], name: str, request: Request) -> np.ndarray:
    """Upright, 8 bits deep, on a white ground where it is transparent, and fitted."""
    with _opened(stream, name) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):
            deep = np.asarray(picture)
            if picture.mode == "F" or deep.min() < 0 or deep.max() > 65535:
                raise SquashError(f"{name} has pixels that are not 8 or 16 bits; give such data as a .npy")
            picture = Image.fromarray(np.rint(deep / 257).astype(np.uint8))
        elif picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        return _fitted(picture, request)


def fit_pixels(images: np.ndarray, request: Request) -> np.ndarray:
    """Fit a batch of uint8 [n, rows, columns, 1 or 3]."""
    if images.shape[1:] == request.shape:
        return np.ascontiguousarray(images)
    pictures = images[..., 0] if images.shape[3] == 1 else images
    return np.stack([_fitted(Image.fromarray(picture), request) for picture in pictures])


def _fitted(picture: Image.Image, request: Request) -> np.ndarray:
    rows, columns, channels = request.shape
    if picture.mode != _MODES[channels]:
        picture = picture.convert(_MODES[channels])
    size = columns, rows
    if picture.size == size:
        pass
    elif request.fit == "resize":
        picture = picture.resize(size, _FILTER)
    elif request.fit == "crop":
        picture = ImageOps.fit(picture, size, _FILTER)
    else:
        picture.thumbnail(size, _FILTER, reducing_gap=None)
        frame = Image.new(picture.mode, size)
        frame.paste(picture, ((columns - picture.width) // 2, (rows - picture.height) // 2))
        picture = frame
    return np.asarray(picture).reshape(request.shape)


def plan_fitting(name: str, shapes: Counter[Shape], request: Request) -> list[str]:
    """Notes on what fitting will do to images of these shapes, or an error if it cannot be done."""
    rows, columns, channels = request.shape
    if channels not in _MODES:
        raise SquashError(f"{name} holds pictures, but the network takes {channels} channels; give a .npy")
    notes = []
    if resized := sum(count for shape, count in shapes.items() if shape[:2] != (rows, columns)):
        notes.append(f"{counted(resized, 'image')} {FITS[request.fit]} to fit {rows}x{columns}")
    if recoloured := sum(count for shape, count in shapes.items() if shape[2] != channels):
        notes.append(f"{counted(recoloured, 'image')} converted to {'grey' if channels == 1 else 'RGB'}")
    return notes
