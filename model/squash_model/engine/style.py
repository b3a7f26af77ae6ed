"""The ways to spread a dot product over clocks."""

from dataclasses import dataclass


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
    counted = digit_width <= 2 and inputs >= 12
    phases = min(beats // digits, 4, inputs // 12) if counted else 1
    return Style(digit_width, digits, phases if phases > 2 else 1, counted)
