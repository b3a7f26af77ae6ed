"""Whole integer networks: their bit-exact evaluation, their stored form, and random ones."""
