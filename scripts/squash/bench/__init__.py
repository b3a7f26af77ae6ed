"""One module for each benchmark. Its `run(out)` prints a table and returns the figures."""
