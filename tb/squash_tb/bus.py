"""How codes lie on a stream's data bus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from squash_model.fixed import Format
from squash_model.rtl import pack_lanes, unpack_lanes


@dataclass(frozen=True)
class Bus:
    """What tdata carries: `lanes` codes, lane 0 lowest. Waves show code x scale + offset."""

    format: Format
    lanes: int = 1
    scale: float = 1.0
    offset: float = 0.0

    @property
    def width(self) -> int:
        return self.lanes * self.format.width

    def pack(self, codes: np.ndarray) -> np.ndarray:
        return pack_lanes(np.reshape(codes, (-1, self.lanes)), self.format.width)

    def unpack(self, words: np.ndarray) -> np.ndarray:
        return unpack_lanes(words, self.lanes, self.format.width, self.format.signed)

    def records(self, codes: np.ndarray, flags: ArrayLike) -> np.ndarray:
        """One {flag, tdata} a beat, big-endian, in whole bytes: what the harness reads."""
        words = self.pack(codes)
        records = np.zeros((len(words), self.width // 8 + 1), np.uint8)
        records[:, : words.shape[1]] = words
        records[:, -1] |= np.asarray(flags, np.uint8) << (self.width % 8)
        return records[:, ::-1]
