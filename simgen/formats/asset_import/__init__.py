"""Turning a mesh file into an asset in a library.

`importer` runs the steps: `pose` orients and scales the mesh, `lod` simplifies it for rendering, `hulls` decomposes it
for collisions, and `parts` makes those hulls into the asset's parts.
"""
