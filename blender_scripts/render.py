"""Render the first view of a world with Cycles."""

import bpy

from blender_scripts.stage import build


def run(folder: str, out: str, threads: int) -> None:
    render = build(folder)[0].render
    render.filepath, render.use_file_extension = out, False
    render.image_settings.file_format = "PNG" if out.endswith(".png") else "JPEG"
    render.image_settings.color_mode = "RGB"
    render.threads_mode, render.threads = "FIXED", threads
    if bpy.app.version >= (5, 0):
        # Earlier versions print their progress unasked.
        bpy.app.handlers.render_stats.append(lambda status, *_: print(status, flush=True))
    bpy.ops.render.render(write_still=True)
