"""The ways to spread a dot product over clocks."""

from dataclasses import dataclass

MAX_INPUTS = 8191
# By a digit's width, the number of inputs from which counting its bits is smaller than adding it whole.
_COUNT_FROM = {1: 6, 2: 32, 3: 100}


@dataclass(frozen=True)
class Style:
    digit_width: int  # bits of each input that a beat holds
    digits: int  # beats for each input
    phases: int  # clocks for each beat
    counted: bool  # whether the first step counts bits, rather than adding whole digits

    @property
    def beats(self) -> int:
        return self.digits * self.phases


def choose_style(inputs: int, width: int, beats: int) -> Style:
    """The smallest engine for `inputs` inputs of `width` bits that takes at most `beats` clocks."""
    digit_width = -(-width // beats)
    digits = -(-width // digit_width)
    counted = _COUNT_FROM.get(digit_width, MAX_INPUTS + 1) <= inputs <= MAX_INPUTS // digit_width
    # Two phases save no more than their multiplexers cost.
    phases = min(beats // digits, 4) if counted else 1
    return Style(digit_width, digits, phases if phases > 2 else 1, counted)
