"""The operators, a file each, with their shape, their float and integer evaluation, range and checks."""
