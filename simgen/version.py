"""The package's version, which packs and runs record."""

__version__ = "0.1.0"
