"""Turning the triangles of a mesh file into an asset in a library."""
