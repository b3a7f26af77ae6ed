"""One self-contained HTML page on a run: its verdict, and the evidence."""

from .page import write_report
from .result import Check, Confusion, Frame, Picture, Result, Table

__all__ = ["Check", "Confusion", "Frame", "Picture", "Result", "Table", "write_report"]
