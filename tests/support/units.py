"""Activation units in any format."""

from squash_model import units
from squash_tb.units import Unit


def legal_unit(function, in_width, in_frac, out_frac, *others):
    """The unit, with IN_FRAC moved if its y would not have 2 to 64 bits."""
    if units.describe(function).unbounded:
        in_frac = min(max(in_frac, in_width + out_frac - 64), in_width + out_frac - 2)
    return Unit(function, in_width, in_frac, out_frac, *others)
