"""Area by Yosys, and Fmax and bitstreams by nextpnr. Every result is cached by its inputs' content."""

from squash_tb.synthesis.counting import Area
from squash_tb.synthesis.netlist import Netlist, area, synthesise

from .place import Timing, bitstream, fmax

__all__ = ["Area", "Netlist", "Timing", "area", "bitstream", "fmax", "synthesise"]
