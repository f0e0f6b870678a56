"""Reading mesh files as coloured triangles.

Each format is one module with a function from a path to a `MeshModel`, and one line in `registry.READERS`. trimesh
decodes the geometry of glTF, OBJ, PLY and STL, and pycollada that of COLLADA. Each module first checks and normalises
the input that its library would silently misread. The module's docstring lists those cases.
"""
