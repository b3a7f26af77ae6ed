"""How a map lies in the overlay's main memory, and so in the bytes that pass between it and the host."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Storage:
    """Each code less `low`, lowest byte first. A pixel's channels are filled to a multiple of the lanes."""

    rows: int
    columns: int
    channels: int
    low: int
    high: int
    lanes: int
    width: int  # bytes a code

    @property
    def filled_channels(self) -> int:
        return -(-self.channels // self.lanes) * self.lanes

    @property
    def pixel_rows(self) -> int:
        """Rows of the main memory that a pixel takes."""
        return self.filled_channels * self.width // self.lanes

    @property
    def memory_rows(self) -> int:
        return self.rows * self.columns * self.pixel_rows

    @property
    def size(self) -> int:
        """In bytes."""
        return self.memory_rows * self.lanes

    def pack(self, codes: np.ndarray) -> np.ndarray:
        """Codes [frames, ..., channels] as bytes [frames, bytes]."""
        stored = np.zeros((*codes.shape[:-1], self.filled_channels), f"<u{self.width}")
        stored[..., : self.channels] = codes.astype(np.int64) - self.low
        return stored.reshape(len(codes), -1).view(np.uint8)

    def unpack(self, data: np.ndarray) -> np.ndarray:
        """The overlay clips codes of up to two bytes. Wider ones may lie a little outside the limits."""
        stored = np.ascontiguousarray(data, np.uint8).view("<i4" if self.width == 4 else f"<u{self.width}")
        pixels = stored.reshape(len(data), self.rows, self.columns, self.filled_channels)
        return (pixels[..., : self.channels].astype(np.int64) + self.low).clip(self.low, self.high)


@dataclass(frozen=True)
class Fold:
    """Puts several columns into each pixel, so that a first layer with few channels fills the array."""

    columns: int  # in each new pixel
    stride: int  # columns from one new pixel to the next
    count: int  # of new pixels in a row
    left: int  # columns of padding before the first
    fill: list[int]  # what padding reads as [channels]

    def apply(self, codes: np.ndarray) -> np.ndarray:
        places = np.arange(self.count)[:, None] * self.stride + np.arange(self.columns) - self.left
        inside = (places >= 0) & (places < codes.shape[2])
        taken = np.where(inside[..., None], codes[:, :, np.where(inside, places, 0)], self.fill)
        return taken.reshape(*taken.shape[:3], -1)


@dataclass(frozen=True)
class Frames:
    """What the host sends for an input, and how it reads an answer."""

    shape: list[int]  # in which the input is read, before any fold
    fold: Fold | None
    source: Storage
    result: Storage

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Frames:
        fold = data["fold"] and Fold(**data["fold"])
        return cls(data["shape"], fold, Storage(**data["source"]), Storage(**data["result"]))

    def pack(self, codes: np.ndarray) -> np.ndarray:
        """Input codes [frames, rows, columns, channels] as bytes [frames, bytes]."""
        codes = codes.reshape(len(codes), *self.shape)
        return self.source.pack(self.fold.apply(codes) if self.fold else codes)
