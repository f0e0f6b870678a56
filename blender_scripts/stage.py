"""A world in Blender: its objects in collections, and a scene for each view that shows some of them."""

import json
import math
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

from blender_scripts.lighting import make_sky, make_sun
from blender_scripts.materials import make_material
from blender_scripts.meshes import make_mesh


def build(folder: str) -> list[bpy.types.Scene]:
    """Read the `stage.json` and `meshes.npz` that simgen wrote in `folder`. The first scene is the active one."""
    stage = json.loads((Path(folder) / "stage.json").read_text(encoding="utf-8"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    light = stage["views"][0]["light"]
    meshes = _meshes(stage, light, Path(folder) / "meshes.npz")
    objects = [_object(thing, meshes[thing["surface"]]) for thing in stage["things"]]
    sky = make_sky(light)
    scenes = [bpy.context.scene, *(bpy.data.scenes.new(view["name"]) for view in stage["views"][1:])]
    for scene, view in zip(scenes, stage["views"], strict=True):
        scene.name, scene.world = view["name"], sky
        scene["hash"], scene["fog_start"], scene["fog_density"] = stage["hash"], view["fog_start"], view["fog_density"]
        scene.camera = _camera(f"camera ({scene.name})", view["camera"])
        for item in (scene.camera, make_sun(f"sun ({scene.name})", view["light"], stage["fog"])):
            scene.collection.objects.link(item)
        for name, members in view["collections"].items():
            if members:
                collection = bpy.data.collections.new(name if scene == scenes[0] else f"{name} ({scene.name})")
                scene.collection.children.link(collection)
                for member in members:
                    collection.objects.link(objects[member])
        for member in view["collections"]["room lights"]:
            objects[member].visible_camera = objects[member].visible_shadow = False
            objects[member].display_type = "BOUNDS"
        _set_up_cycles(scene, (view["camera"]["width"], view["camera"]["height"]), stage["samples"])
    return scenes


def _meshes(stage: dict, light: dict, path: Path) -> list[bpy.types.Mesh]:
    @cache
    def material(kind: int) -> bpy.types.Material:
        return make_material(stage["materials"][kind], light["lamps"], light["horizon"] if stage["fog"] else None)

    with np.load(path) as arrays:
        pieces = [np.split(arrays[name], arrays["ends"][:-1]) for name in ("corners", "colours", "materials")]
    return [make_mesh(name, *skin, material) for name, *skin in zip(stage["meshes"], *pieces, strict=True)]


def _object(thing: dict, mesh: bpy.types.Mesh) -> bpy.types.Object:
    item = bpy.data.objects.new(thing["name"], mesh)
    item.location, item.rotation_euler.z = thing["position"], math.radians(thing["yaw"])
    for name, value in thing["properties"].items():
        item[name] = value
    return item


def _camera(name: str, given: dict) -> bpy.types.Object:
    """simgen's camera has its focal length and its centre in pixels, with y down the picture."""
    lens, width, (x, y) = bpy.data.cameras.new(name), given["width"], given["centre"]
    lens.sensor_fit, lens.clip_start, lens.clip_end = "HORIZONTAL", 0.05, 20_000
    lens.shift_x, lens.shift_y = 0.5 - x / width, (y - given["height"] / 2) / width
    if given["perspective"]:
        lens.lens = lens.sensor_width * given["focal"] / width
    else:
        lens.type, lens.ortho_scale = "ORTHO", width / given["focal"]
    camera = bpy.data.objects.new(name, lens)
    axes = Matrix([given["right"], -Vector(given["down"]), -Vector(given["forward"])])
    camera.location, camera.rotation_euler = given["eye"], axes.transposed().to_euler()
    return camera


def _set_up_cycles(scene: bpy.types.Scene, size: tuple[int, int], samples: int) -> None:
    import _cycles

    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    # The film-like transforms would wash the world's colours out.
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples, cycles.max_bounces, cycles.transparent_max_bounces = samples, 6, 32
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sample_clamp_indirect = 3.0
    # Debian builds Blender without the denoiser, and a render that asks for it there fails.
    cycles.use_denoising = _cycles.with_openimagedenoise
