"""A core on a board: its bitstream, and the host's end of the serial link."""

from .link import BoardWasReset, Link
from .ports import connect
from .routing import Routed, route
from .shell import Core

__all__ = ["BoardWasReset", "Core", "Link", "Routed", "connect", "route"]
