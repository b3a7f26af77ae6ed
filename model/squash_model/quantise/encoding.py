"""The real values that integer codes stand for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..graph import Op
from ..ops.affine import Affine
from ..ops.clip import Clip
from ..ops.round import Round


@dataclass(frozen=True, eq=False)
class Encoding:
    """A code x stands for clip(x, *bounds) * scale + offset, with a value of each for every channel.

    Scaling and clipping change only the encoding, and cost nothing until a Requantise applies them.
    """

    scale: np.ndarray
    offset: np.ndarray
    bounds: np.ndarray  # [2, channels]

    @classmethod
    def linear(cls, scale: ArrayLike, offset: ArrayLike = 0.0) -> Encoding:
        scale = np.asarray(scale, np.float64)
        return cls(scale, np.full_like(scale, offset), np.tile([[-np.inf], [np.inf]], len(scale)))

    @property
    def unclipped(self) -> Encoding:
        return Encoding.linear(self.scale, self.offset)

    def value(self, codes: np.ndarray) -> np.ndarray:
        return np.clip(codes, *self.bounds) * self.scale + self.offset

    def code(self, value: ArrayLike) -> np.ndarray:
        """Where the value lies among the codes, unrounded and unclipped; NaN for a constant channel."""
        return (value - self.offset) / np.where(self.scale == 0, np.nan, self.scale)

    def then(self, op: Affine | Clip) -> Encoding:
        if isinstance(op, Affine):
            return replace(self, scale=self.scale * op.scale, offset=self.offset * op.scale + op.shift)
        constant = self.scale == 0
        limits = np.where(
            constant, [[-np.inf], [np.inf]], np.sort([self.code(op.low), self.code(op.high)], 0)
        )
        offset = np.where(constant, self.offset.clip(op.low, op.high), self.offset)
        return Encoding(self.scale, offset, self.bounds.clip(*limits))

    def for_channels(self, channels: np.ndarray) -> Encoding:
        return Encoding(self.scale[channels], self.offset[channels], self.bounds[:, channels])

    def repeats(self, period: int) -> bool:
        """Whether each channel's encoding is that of the channel `period` before it."""
        first = self.for_channels(np.arange(len(self.scale)) % period)
        pairs = (self.scale, first.scale), (self.offset, first.offset), (self.bounds, first.bounds)
        return all(np.allclose(own, other, rtol=1e-6, atol=0) for own, other in pairs)

    def mirrored(self, channels: np.ndarray, about: int = 0) -> Encoding:
        """The encoding once each of those channels' codes x has become about - x."""
        return Encoding(
            np.where(channels, -self.scale, self.scale),
            np.where(channels, self.offset + about * self.scale, self.offset),
            np.where(channels, about - self.bounds[::-1], self.bounds),
        )

    def at_rounding(self, ops: Iterable[Op]) -> tuple[Encoding, Round] | None:
        """If `ops` only scale and clip before the model rounds: the encoding there, and the rounding."""
        encoding = self
        for op in ops:
            if isinstance(op, Round):
                return encoding, op
            if not isinstance(op, Affine | Clip):
                break
            encoding = encoding.then(op)
        return None


def is_whole(values: ArrayLike, tolerance: float = 1e-3) -> bool:
    values = np.asarray(values)
    return bool((np.abs(values - np.rint(values)) <= tolerance).all())


def is_uniform(values: np.ndarray) -> bool:
    """Whether the values are one number, as far as float32 scales can tell."""
    return bool(np.ptp(values) <= 1e-6 * np.abs(values).max())


def power_of_two(values: np.ndarray) -> int | None:
    """The exponent, if the values are all one power of two."""
    if is_uniform(values) and values[0] > 0 and is_whole(exponent := np.log2(values[0]), 1e-6):
        return round(exponent)
    return None
