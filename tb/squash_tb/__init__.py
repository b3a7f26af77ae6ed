"""The simulation launcher, the harness, drivers and cocotb benches."""
