"""Save a world as a .blend file."""

import bpy

from blender_scripts.stage import build


def run(folder: str, out: str) -> None:
    camera = build(folder)[0].camera
    spaces = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    for space in spaces:
        if space.type == "VIEW_3D":
            # The file opens in colour, on the whole world.
            space.shading.color_type, space.clip_end = "VERTEX", camera.data.clip_end
            space.region_3d.view_perspective = "CAMERA"
    bpy.ops.wm.save_as_mainfile(filepath=out, compress=True)
