"""Picks one of its choices for each word of a table, so that the columns are simple functions of the address.

Column by column, it drops every address bit that the remaining choices allow, and keeps only the choices that
agree. What freedom is left at the end goes to accuracy.
"""

import random
from dataclasses import dataclass

import numpy as np

LUT_INPUTS = 4
ZERO_BONUS = 1000  # A column of zeros also removes adder bits, which a column of ones does not.
FREE = -1  # either bit will do


@dataclass(frozen=True)
class Choices:
    """One a row. Every word has at least one."""

    word: np.ndarray
    fields: np.ndarray  # [choices, fields]
    error: np.ndarray

    def votes(self, field: int, bit: int, words: int) -> np.ndarray:
        """[2, words]: about the logarithm of how many choices have a 0 there, and a 1."""
        counts = np.bincount(2 * self.word + (self.fields[:, field] >> bit & 1), minlength=2 * words)
        return np.where(counts > 0, np.frexp(counts)[1], -np.inf).reshape(-1, 2).T

    def agreeing(self, field: int, bit: int, wanted: np.ndarray) -> Choices:
        """Those with the bit that is wanted for their word, or all of a word's if none has it."""
        agrees = (self.fields[:, field] >> bit & 1) == wanted[self.word]
        kept = agrees | (np.bincount(self.word[agrees], minlength=len(wanted)) == 0)[self.word]
        return Choices(self.word[kept], self.fields[kept], self.error[kept])

    def most_accurate(self) -> np.ndarray:
        """[words, fields]"""
        order = np.lexsort((np.round(self.error, 3), self.word))
        return self.fields[order[np.unique(self.word[order], return_index=True)[1]]]


def simplest(votes: np.ndarray, rng: random.Random) -> np.ndarray:
    """A column of few address bits, from votes [2, words] that are -inf where a bit is not possible."""
    return _simplest(votes.reshape([2] * (votes.size.bit_length() - 1)), rng, free=True).ravel()


def _simplest(votes: np.ndarray, rng: random.Random, free: bool) -> np.ndarray:
    full = votes.shape[1:]
    shuffled = rng.random() < 0.5
    for axis in sorted(range(1, votes.ndim), key=lambda axis: rng.random() if shuffled else axis):
        merged = votes.sum(axis, keepdims=True)
        if np.isfinite(merged.max(0)).all():
            votes = merged
    free = free and votes.shape[1:] == full
    support = [axis for axis in range(1, votes.ndim) if votes.shape[axis] > 1]
    if len(support) <= LUT_INPUTS:
        return np.broadcast_to(
            FREE if free else (votes[1] > votes[0] + ZERO_BONUS * (not support)).astype(int), full
        )
    halves = [_simplest(half, rng, free) for half in np.split(votes, 2, support[0])]
    return np.broadcast_to(np.concatenate(halves, support[0] - 1), full)


def table_luts(*tables: tuple[np.ndarray, int]) -> float:
    """About how many LUT4 some tables with one address take, each given as its words and their width."""
    seen: set[tuple[tuple[int, ...], bytes]] = set()

    def luts(column: np.ndarray) -> float:
        for axis in range(column.ndim):
            if column.shape[axis] > 1 and not np.diff(column, axis=axis).any():
                column = column.take([0], axis)
        support = [axis for axis in range(column.ndim) if column.shape[axis] > 1]
        key = column.shape, (column ^ column.flat[0]).tobytes()
        if len(support) < 2 or key in seen:
            return 0.3 * len(support)
        seen.add(key)
        if len(support) <= LUT_INPUTS:
            return 0.6 if len(support) == 2 else 1
        return 1 + sum(map(luts, np.split(column, 2, support[0])))

    cubes = [(words.reshape([2] * (words.size.bit_length() - 1)), width) for words, width in tables]
    return sum(luts(cube >> bit & 1) for cube, width in cubes for bit in range(width))


def trailing_zeros(words: np.ndarray) -> int:
    """How many low columns are all zeros, in a table that is not."""
    used = int(np.bitwise_or.reduce(words.ravel()))
    return max((used & -used).bit_length() - 1, 0)
