"""Seeded simulation cases: small designs, each with its stimulus and its numpy model."""
