"""The sign-off checks: formal proofs, coverage, mutation, gate-level simulation and the regression."""
