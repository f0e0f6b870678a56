"""Importing maps and whole scenes.

Each format is one module with a function from a path to `MapData`, and one line in `registry.FORMATS`.
`map_world` makes that data into a checked world with episodes, and `importer` writes the worlds as a pack.
"""
