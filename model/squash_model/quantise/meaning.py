"""What integer codes stand for. Scaling and clipping change only this, until a stage must apply them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..onnx_import.ops import Affine, Clip, Op, Round


@dataclass(frozen=True, eq=False)
class Meaning:
    """A code x stands for clip(x, floor, ceiling) * scale + offset. Each is an array over the channels."""

    scale: np.ndarray
    offset: np.ndarray
    floor: np.ndarray
    ceiling: np.ndarray

    @classmethod
    def of(cls, scale: ArrayLike, offset: ArrayLike = 0.0) -> "Meaning":
        scale = np.asarray(scale, np.float64)
        return cls(
            scale, np.full_like(scale, offset), np.full_like(scale, -np.inf), np.full_like(scale, np.inf)
        )

    def value(self, codes: np.ndarray) -> np.ndarray:
        return np.clip(codes, self.floor, self.ceiling) * self.scale + self.offset

    def code(self, value: float) -> np.ndarray:
        """Where the value lies among the codes, unrounded and unclipped; NaN for a constant channel."""
        return (value - self.offset) / np.where(self.scale == 0, np.nan, self.scale)

    def then(self, op: Affine | Clip) -> "Meaning":
        if isinstance(op, Affine):
            return replace(self, scale=self.scale * op.scale, offset=self.offset * op.scale + op.shift)
        constant = self.scale == 0
        low, high = np.where(
            constant, [[-np.inf], [np.inf]], np.sort([self.code(op.low), self.code(op.high)], 0)
        )
        offset = np.where(constant, self.offset.clip(op.low, op.high), self.offset)
        return Meaning(self.scale, offset, self.floor.clip(low, high), self.ceiling.clip(low, high))

    def mirrored(self, channels: np.ndarray, about: int = 0) -> "Meaning":
        """The meaning once each of those channels' codes x has become about - x."""
        return Meaning(
            np.where(channels, -self.scale, self.scale),
            np.where(channels, self.offset + about * self.scale, self.offset),
            np.where(channels, about - self.ceiling, self.floor),
            np.where(channels, about - self.floor, self.ceiling),
        )


def grid_ahead(meaning: Meaning, ops: Sequence[Op]) -> tuple[Meaning, Round] | None:
    """If the operations only scale and clip before the model rounds: the meaning there, and the rounding."""
    for op in ops:
        if isinstance(op, Round):
            return meaning, op
        if not isinstance(op, Affine | Clip):
            break
        meaning = meaning.then(op)
    return None


def is_whole(values: ArrayLike, tolerance: float = 1e-3) -> bool:
    return bool((np.abs(values - np.rint(values)) <= tolerance).all())


def is_uniform(values: np.ndarray) -> bool:
    """Whether the values are one number, as far as float32 scales can tell."""
    return bool(np.ptp(values) <= 1e-6 * np.abs(values).max())


def power_of_two(values: np.ndarray) -> int | None:
    """The exponent, if the values are all one power of two."""
    if is_uniform(values) and values[0] > 0 and is_whole(exponent := np.log2(values[0]), 1e-6):
        return round(exponent)
    return None
