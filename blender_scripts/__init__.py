"""Scripts that run inside Blender 3.4 or later. They import nothing from simgen, which Blender's Python lacks."""
