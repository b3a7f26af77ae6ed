"""Picture files as a viewer shows them, and fitting images to a network's input."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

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
_BITS = ExifTags.Base.BitsPerSample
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


class Header(NamedTuple):
    shape: Shape
    is_float: bool


def read_header(stream: IO[bytes], name: str, request: Request) -> Header:
    with _opened(stream, name) as picture:
        columns, rows = picture.size
        # Looking for EXIF decodes a whole PNG, and a turn cannot make a picture fit a square.
        # Pillow has already turned a TIFF's size.
        may_turn = request.shape[0] != request.shape[1] and picture.format != "TIFF"
        if may_turn and picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            rows, columns = columns, rows
        grey = picture.mode != "P" and Image.getmodebase(picture.mode) == "L"
        return Header((rows, columns, 1 if grey else 3), picture.mode == "F")


def read_picture(stream: IO[bytes], name: str, request: Request) -> np.ndarray:
    """Upright, 8 bits deep unless it holds floats, on a white ground where it is transparent, and fitted."""
    with _opened(stream, name) as picture:
        # 16 bits span black to white, but 32 have no agreed white: such a file holds the pixels' own values.
        is_wide = picture.format == "TIFF" and np.max(picture.getexif().get(_BITS, 8)) == 32
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode == "F":
            if not np.isfinite(np.asarray(picture)).all():
                raise SquashError(f"{name} has NaN or an infinite value")
            rows, columns, channels = request.shape
            return _sized(picture, request).reshape(rows, columns, 1).repeat(channels, 2)
        if picture.mode.startswith("I"):
            deep, white = np.asarray(picture), 255 if is_wide else 65535
            if deep.min() < 0 or deep.max() > white:
                raise SquashError(f"{name} has pixels outside 0..{white}; give such data as a .npy")
            picture = Image.fromarray(np.rint(deep / (white // 255)).astype(np.uint8))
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
    if picture.mode != (mode := _MODES[request.shape[2]]):
        picture = picture.convert(mode)
    return _sized(picture, request).reshape(request.shape)


def _sized(picture: Image.Image, request: Request) -> np.ndarray:
    rows, columns, _ = request.shape
    size = columns, rows
    if picture.size == size:
        pass
    elif request.fit == "resize":
        picture = picture.resize(size, _FILTER)
    elif request.fit == "crop":
        picture = ImageOps.fit(picture, size, _FILTER)
    else:
        shrink = min(1, columns / picture.width, rows / picture.height)
        width, height = (max(round(side * shrink), 1) for side in picture.size)
        picture = picture.resize((width, height), _FILTER)
        frame = Image.new(picture.mode, size)
        frame.paste(picture, ((columns - picture.width) // 2, (rows - picture.height) // 2))
        picture = frame
    return np.asarray(picture)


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
