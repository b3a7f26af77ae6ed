"""The search that writes the precise units' tables."""
