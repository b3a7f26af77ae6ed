"""The constant-weight engines: a search for shared sums, written as a schedule that the RTL follows."""

from .area import Estimate, estimate
from .constant import Engine, constant_engine, dot_engine, sum_format

__all__ = ["Engine", "Estimate", "constant_engine", "dot_engine", "estimate", "sum_format"]
