"""Families of worlds: one program, many seeds, every member checked."""
