"""The weights as the packed engine's products take them, and the constants that they leave in a sum.

Weights here are [lanes, steps, inputs]: a lane's sum has a part from each step. A leftover is that sum when
every code is its format's least, so it is also what any sum exceeds the true one by, counted from there.
"""

from typing import NamedTuple

import numpy as np


class Packing(NamedTuple):
    """sq_dsp_products' PACK, CHAIN and LEAD, or else sq_paired_products."""

    pack: int = 1
    chain: int = 1
    paired: bool = False
    lead: int = 0

    def field_width(self, code_width: int, weight_width: int) -> int:
        return code_width + weight_width + (self.chain - 1).bit_length() - (1 if self.pack > 1 else 0)

    def operand_width(self, code_width: int, weight_width: int) -> int:
        return (self.pack - 1) * self.field_width(code_width, weight_width) + weight_width

    def chains(self, inputs: int) -> int:
        return -(-inputs // self.chain)


def with_borrows(weights: np.ndarray, pack: int) -> np.ndarray:
    """Each weight less 1 where the one below it in the same operand, so changed, is negative."""
    fields = weights.copy()
    for place in range(1, pack):
        fields[place::pack] -= fields[place - 1 :: pack] < 0
    return fields


def dsp_leftovers(weights: np.ndarray, code_width: int, weight_width: int, packing: Packing) -> np.ndarray:
    _, steps, inputs = weights.shape
    if packing.paired:
        added = (weights[..., : inputs // 2] * weights[..., inputs // 2 :]).sum((1, 2))
    else:
        added = steps * packing.chains(inputs) << (packing.field_width(code_width, weight_width) - 1)
    return added - (weights.sum((1, 2)) << (code_width - 1))


def lut_leftovers(weights: np.ndarray, code_width: int, weight_width: int) -> np.ndarray:
    _, steps, inputs = weights.shape
    digits, ones = -(-weight_width // 2), (1 << code_width) - 1
    total = np.full(len(weights), -steps * -(-inputs // 2))  # The first row of a pair has no adder.
    for place in range(digits):
        rows = np.array([0, 0, 2 * ones, ones] if place == digits - 1 else [ones, 0, 0, 0])
        total += (rows[(weights >> 2 * place) & 3] + 1).sum((1, 2)) << 2 * place
    return total
