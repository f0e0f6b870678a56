"""Parsing a change to a world, and writing the lines of scene code that make it."""
