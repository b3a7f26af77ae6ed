"""The squash command, and the same jobs as a Python API."""
