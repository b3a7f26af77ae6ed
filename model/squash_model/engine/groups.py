"""Finds groups of input bits that several outputs need with the same signs, to be combined only once.

A row is one place of one output's weights: a vector of -1, 0 and 1 over the inputs. A group is a set of
inputs on which some rows agree, each up to its own sign. The groups cover every non-zero entry exactly once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

# The search is quadratic in these, so larger layers are cut into blocks.
_BLOCK_ROWS = 256
_BLOCK_INPUTS = 1024


class Prices(NamedTuple):
    """LUTs, by the size of a group, from 0 to the largest allowed."""

    making: Sequence[float]  # to combine its inputs
    using: Sequence[float]  # to add the result into one row


class Group(NamedTuple):
    inputs: np.ndarray
    inverted: np.ndarray  # for each input
    rows: np.ndarray
    negative: np.ndarray  # for each row


def find_groups(matrix: np.ndarray, prices: Prices) -> list[Group]:
    """Groups that cover `matrix` [rows, inputs] cheaply."""
    groups = []
    for rows in _blocks(np.flatnonzero(matrix.any(1)), _BLOCK_ROWS):
        for inputs in _blocks(np.flatnonzero(matrix[rows].any(0)), _BLOCK_INPUTS):
            for members, signed_rows in _cover(matrix[np.ix_(rows, inputs)], prices):
                inverted, index = np.divmod(members, len(inputs))
                negative, row = np.divmod(signed_rows, len(rows))
                groups.append(Group(inputs[index], inverted > 0, rows[row], negative > 0))
    return groups


def _blocks(numbers: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(numbers, -(-len(numbers) // most)) if len(numbers) else []


def _cover(matrix: np.ndarray, prices: Prices) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Greedy: start from the two rows that agree most, add rows while that pays, and repeat.

    Rows and inputs are signed: past the last come all of them again, negated.
    """
    count, size = matrix.shape
    full = len(prices.making) - 1
    plus, minus = (matrix.T > 0).astype(np.float32), (matrix.T < 0).astype(np.float32)
    holds = np.block([[plus, minus], [minus, plus]])  # [signed input, signed row]
    agree = holds[:, :count].T @ holds  # [row, signed row]: on how many inputs they are equal
    np.fill_diagonal(agree, 0)

    while True:
        first, second = divmod(int(agree.argmax()), 2 * count)
        if agree[first, second] < 2:
            break
        price, members, rows = min(_candidates(holds, first, second, prices), key=lambda found: found[0])
        if price >= (prices.making[full] + prices.using[full]) / full:
            break
        yield members, rows
        mirrored = (members + size) % (2 * size)
        for signed_row in rows:
            negative, row = divmod(signed_row, count)
            holds[members, signed_row] = holds[mirrored, row + count * (1 - negative)] = 0
            lost = holds[mirrored if negative else members].sum(0)
            agree[row] -= lost
            agree[:, row] -= lost[:count]
            agree[:, row + count] -= lost[count:]

    for row in range(count):
        left = np.flatnonzero(holds[:, row])
        for start in range(0, len(left), full):
            yield left[start : start + full], [row]


def _candidates(
    holds: np.ndarray, first: int, second: int, prices: Prices
) -> Iterator[tuple[float, np.ndarray, list[int]]]:
    """Groups of ever more rows on ever fewer inputs, each with its price for an entry covered."""
    full = len(prices.making) - 1
    rows = [first, second]
    members = np.flatnonzero(holds[:, first] * holds[:, second])
    while len(members) >= full // 2 or len(rows) == 2:
        size = min(len(members), full)
        yield (prices.making[size] / len(rows) + prices.using[size]) / size, members[:size], rows
        held = holds[members]
        votes = held.sum(0)
        votes[rows] = 0
        best = int(votes.argmax())
        rows = [*rows, best]
        members = members[held[:, best] > 0] if votes[best] else members[:0]
