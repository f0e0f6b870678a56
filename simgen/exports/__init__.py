"""Worlds and policies in the formats of other programs, one format to a file."""
