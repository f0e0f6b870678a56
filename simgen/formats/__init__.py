"""Importing the meshes and maps of other programs, and running Blender."""
