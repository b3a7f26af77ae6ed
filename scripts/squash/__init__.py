"""The squash command, and the same jobs as a Python API."""

from importlib import import_module
from typing import Any

from squash_model.errors import SquashError

# Loaded on first use, so that the command starts quickly.
_API = {
    "Design": ("design", "Design"),
    "compile": ("design", "compile_model"),
    "run": ("running", "run"),
    "verify": ("verifying", "verify"),
    "vectors": ("beats", "vectors"),
    "score": ("scoring", "score"),
    "unit": ("any_unit", "write_unit"),
    "train": ("training", "train_model"),
    "synth": ("synthesis.design", "synth"),
    "board": ("boards.building", "board"),
}
__all__ = ["SquashError", *_API]


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"module 'squash' has no attribute {name!r}")
    module, attribute = _API[name]
    return getattr(import_module(f"squash.{module}"), attribute)
