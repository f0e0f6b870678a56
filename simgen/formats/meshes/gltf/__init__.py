"""Reading glTF and GLB: the default scene, as a viewer shows it before any animation plays.

`schema` validates the document, `file` finds its buffers and has trimesh decode its arrays, and `scene` poses and
colours the triangles.
"""

from simgen.formats.meshes.gltf.scene import read_gltf

__all__ = ["read_gltf"]
