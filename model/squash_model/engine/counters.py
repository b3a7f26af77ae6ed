"""Finds groups of input bits that several outputs need with the same signs, to be counted only once.

A row is one place of one output's weights: a vector of -1, 0 and 1 over the inputs. A group is a set of inputs
on which some rows agree, each up to its own sign. The groups cover every non-zero entry exactly once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .graph import COUNTER_SLOTS

# The search is quadratic in these, so larger layers are cut into blocks.
_BLOCK_ROWS = 256
_BLOCK_INPUTS = 1024
_SEEDS = 1
_USE = 1.0
_PICK = 0

# LUTs in a counter, by its number of slots.
_COUNTER_LUTS = (0, 0, 2, 2, 3, 3, 3, 6, 6, 6, 6, 6, 6)


@dataclass(frozen=True)
class Group:
    inputs: list[int]
    inverted: list[bool]  # for each input
    rows: list[int]
    negative: list[bool]  # for each row


def find_groups(matrix: np.ndarray, phases: int) -> Iterator[Group]:
    """Groups of at most twelve inputs a phase that cover `matrix` [rows, inputs]."""
    used = np.flatnonzero(matrix.any(1))
    for rows in np.array_split(used, max(-(-len(used) // _BLOCK_ROWS), 1)):
        for inputs in np.array_split(np.arange(matrix.shape[1]), -(-matrix.shape[1] // _BLOCK_INPUTS)):
            for group in _cover(matrix[np.ix_(rows, inputs)], phases) if len(rows) else ():
                yield Group(
                    inputs[group.inputs].tolist(), group.inverted, rows[group.rows].tolist(), group.negative
                )


def _price(inputs: int, rows: int, phases: int) -> float:
    """LUTs for each entry that a group covers: its multiplexers and counter, and an adder in each row."""
    slots = -(-inputs // phases)
    own = _COUNTER_LUTS[slots] + (slots if phases > 1 else 0)
    return (own + rows * _USE * (slots.bit_length() + 1)) / (inputs * rows)


def _cover(matrix: np.ndarray, phases: int) -> Iterator[Group]:
    """Greedy cover: start from the two rows that agree most, add rows while that pays, and repeat."""
    count, full = len(matrix), COUNTER_SLOTS * phases
    # Row r + count is row r negated. agree[a, b] is the number of inputs on which a and b are equal.
    plus = np.concatenate([matrix > 0, matrix < 0]).astype(np.float32)
    minus = np.roll(plus, count, axis=0)
    signs = np.concatenate([plus, minus], axis=1).T.copy()  # [inputs and inverted inputs, signed rows]
    size = matrix.shape[1]
    agree = signs[:, :count].T @ signs
    np.fill_diagonal(agree, 0)
    alone = _price(full, 1, phases)

    while True:
        best = (alone, [], np.zeros(0, int))
        tops = agree.max(1)
        for first in np.argsort(-tops, kind="stable")[:_SEEDS]:
            best = min(best, _grow(signs, int(first), int(agree[first].argmax()), phases), key=lambda b: b[0])
        _, rows, members = best
        if not rows:
            break
        yield Group(
            (members % size).tolist(),
            (members >= size).tolist(),
            [row % count for row in rows],
            [row >= count for row in rows],
        )
        # Every row that holds any of these inputs loses its agreement on them with the group's rows.
        for row in rows:
            signs[members, row] = 0
            signs[(members + size) % (2 * size), (row + count) % (2 * count)] = 0
            lost = signs[members].sum(0)
            if row >= count:
                lost = np.roll(lost, count)
            row %= count
            agree[row] -= lost
            agree[:, row] -= lost[:count]
            agree[:, row + count] -= lost[count:]

    for row in range(count):
        left = np.flatnonzero(signs[:, row])
        for start in range(0, len(left), full):
            members = left[start : start + full]
            yield Group((members % size).tolist(), (members >= size).tolist(), [row], [False])


def _grow(signs: np.ndarray, first: int, second: int, phases: int) -> tuple[float, list[int], np.ndarray]:
    """The cheapest group on the way from two rows to ever more rows on ever fewer inputs."""
    full = COUNTER_SLOTS * phases
    rows = [first, second]
    members = np.flatnonzero(signs[:, first] * signs[:, second])
    best: tuple[float, list[int], np.ndarray] = (np.inf, [], members)
    while len(members) > 2 * phases and first != second:
        for take in {min(len(members), full), min(len(members), full // 2)}:
            price = _price(take, len(rows), phases)
            if price < best[0]:
                best = (price, rows.copy(), members[:take])
        held = signs[members]
        votes = held.sum(0)
        votes[rows] = 0
        rows.append(int(votes.argmax()))
        members = members[held[:, rows[-1]] > 0] if votes[rows[-1]] else members[:0]
    return best
