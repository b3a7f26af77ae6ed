"""A compiled design: making one, storing it safely, and opening it again."""

from .compiler import compile_model
from .stored import Design

__all__ = ["Design", "compile_model"]
