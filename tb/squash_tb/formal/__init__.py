"""Formal verification: the properties, the designs that they are proved on, and the prover."""
