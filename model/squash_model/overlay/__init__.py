"""The overlay's compiler: from an integer graph to a program for rtl/overlay/sq_overlay.v."""

from .program import Program, compile_program
from .size import Size, fit_for

__all__ = ["Program", "Size", "compile_program", "fit_for"]
