"""Runs Yosys: from a Dut to a netlist of one family's cells, and its area."""
