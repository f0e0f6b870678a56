"""Packs, the folders that hold checked worlds: their format, reading and writing them, and making packs of packs."""
