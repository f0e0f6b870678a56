"""Reading mesh files as coloured triangles.

Each format is one module with a function from a path to a `MeshModel`, and one line in `registry.READERS`. trimesh
decodes the geometry of glTF, OBJ, PLY and STL, and pycollada that of COLLADA. Each module first checks and normalises
what its library would misread without an error, and says what that is.
"""
