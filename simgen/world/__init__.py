"""Worlds, assets, bodies and findings: plain, immutable data."""
