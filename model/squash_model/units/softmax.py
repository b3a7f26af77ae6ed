"""The twin of sq_softmax."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SquashError
from ..fixed import QFormat
from . import shipped
from .align import align

_LOG2_E = {0: 1, 1: 1, 4: -1, 8: 1, 10: 1, 12: 1, 14: 1, 17: 1}  # its digits, by place


@dataclass(frozen=True)
class Softmax:
    """The parameters of sq_softmax."""

    in_w: int = 16
    in_frac: int = 12
    out_frac: int = 12
    length: int = 10

    def __post_init__(self) -> None:
        for (name, value), (low, high) in zip(
            self.parameters.items(), [(2, 62), (0, 64), (1, 16), (2, 65536)], strict=True
        ):
            if not low <= value <= high:
                raise SquashError(f"sq_softmax: {name} must be {low} to {high}, not {value}")

    @property
    def parameters(self) -> dict[str, int]:
        return {name.upper(): value for name, value in vars(self).items()}

    @property
    def source(self) -> QFormat:
        return QFormat(self.in_w, True, self.in_frac)

    @property
    def result(self) -> QFormat:
        return QFormat(self.out_frac, False, self.out_frac)

    def twin(self, codes: ArrayLike) -> np.ndarray:
        """The RTL's codes, for vectors of input codes along the last axis."""
        x = np.asarray(codes, np.int64)
        if not x.ndim or not 1 <= x.shape[-1] <= self.length:
            raise SquashError(f"sq_softmax: a vector must have 1 to {self.length} values")
        count_w = (self.length - 1).bit_length()
        powers = self._exp(x.max(-1, keepdims=True) - x, self.out_frac + 3 + count_w)
        halves = (powers >> count_w << self.out_frac + 1) // (powers.sum(-1, keepdims=True) >> count_w)
        return np.minimum(halves + 1 >> 1, self.result.max)

    def exact(self, codes: ArrayLike) -> np.ndarray:
        """The true softmax of the same."""
        x = np.asarray(codes, np.int64)
        powers = np.exp((x - x.max(-1, keepdims=True)) * self.source.step)
        return powers / powers.sum(-1, keepdims=True)

    def _exp(self, distance: np.ndarray, out_frac: int) -> np.ndarray:
        """The twin of sq_softmax_exp."""
        frac = self.out_frac + 5
        x, beyond = align(distance, self.in_frac, (out_frac - 1).bit_length() + frac, frac)
        u = np.sum([digit * (x >> place) for place, digit in _LOG2_E.items()], 0)
        power = shipped.tables()[shipped.SOFTMAX + self.out_frac].twin((u & (1 << frac) - 1) >> 2)
        return np.where(beyond, 0, power << out_frac - self.out_frac - 2 >> np.minimum(u >> frac, 63))
