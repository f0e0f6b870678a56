"""Importing maps and whole scenes, one format to a file."""
