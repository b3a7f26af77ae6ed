"""The words that the adders start from, and each output as a sum of them."""

import numpy as np

from .digits import signed_digits
from .graph import COUNTER_LEVELS, COUNTER_LUTS, COUNTER_SLOTS, Counter, Node
from .groups import Group, Prices, find_groups
from .sharing import Use
from .style import Style

Front = tuple[list[Node], list[list[Use]]]


def build_front(weights: np.ndarray, style: Style) -> Front:
    digits = signed_digits(weights)
    return _counted(digits, style) if style.counted else _direct(digits, style.digit_width)


def _direct(digits: np.ndarray, width: int) -> Front:
    _, outputs, inputs = digits.shape
    words = [Node(0, 0, 0, 0), *(Node(0, 0, (1 << width) - 1, 0) for _ in range(inputs))]
    sums: list[list[Use]] = [[] for _ in range(outputs)]
    for place, output, index in np.argwhere(digits).tolist():
        sums[output].append(Use(index + 1, place, bool(digits[place, output, index] < 0)))
    return words, sums


def _counted(digits: np.ndarray, style: Style) -> Front:
    """One search serves every bit of a digit: each bit gets a copy of the same counters."""
    places, outputs, inputs = digits.shape
    width, phases = style.digit_width, style.phases
    slots = [-(-size // phases) for size in range(COUNTER_SLOTS * phases + 1)]
    prices = Prices(
        making=[COUNTER_LUTS[used] + used * (phases > 1) for used in slots],
        using=[used.bit_length() + 1 for used in slots],
    )
    words = [Node(COUNTER_LEVELS, 0, 0, 0)]
    sums: list[list[Use]] = [[] for _ in range(outputs)]
    for group in map(_carry_last, find_groups(digits.swapaxes(0, 1).reshape(-1, inputs), prices)):
        for bit in range(width):
            for row, negative in zip(group.rows.tolist(), group.negative.tolist(), strict=True):
                sums[row // places].append(Use(len(words), row % places + bit, negative))
            bits = list(zip((group.inputs * width + bit + 1).tolist(), group.inverted.tolist(), strict=True))
            picks = [bits[phase::phases] for phase in range(phases)]
            words.append(Counter(COUNTER_LEVELS, 0, len(picks[0]), int(group.inverted.sum()), picks))
    return words, sums


def _carry_last(group: Group) -> Group:
    """A counter's last bit feeds a carry chain, with no LUT to invert it. So make it one that needs none."""
    turn = group.inverted.all()
    order = np.argsort(~group.inverted, kind="stable")
    return Group(group.inputs[order], group.inverted[order] ^ turn, group.rows, group.negative ^ turn)
