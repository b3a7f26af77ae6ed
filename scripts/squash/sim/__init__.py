"""`squash sim`: the units and the three-layer datapath, simulated and scored."""
