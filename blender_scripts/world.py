"""A world in Blender: its objects in collections, and a scene for each view, to render or to save."""

import json
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

from blender_scripts.materials import BRIGHTNESS, COLOUR, make_material
from blender_scripts.nodes import Nodes

# Facets of a round part meet at less than this, and the sides of a box or a roof at more.
_CREASE = math.radians(28)
# simgen's amounts of light stand in for bounced light as well, which Cycles adds by itself.
_DIRECT_FRACTION = 0.8


def render(folder: str, out: str, threads: int) -> None:
    """Render the first view with Cycles."""
    settings = _build_scenes(Path(folder))[0].render
    settings.filepath = out
    settings.use_file_extension = False
    settings.image_settings.file_format = "PNG" if out.endswith(".png") else "JPEG"
    settings.image_settings.color_mode = "RGB"
    settings.threads_mode = "FIXED"
    settings.threads = threads
    if bpy.app.version >= (5, 0):
        # Earlier versions print their progress unasked.
        bpy.app.handlers.render_stats.append(lambda status, *_: print(status, flush=True))
    bpy.ops.render.render(write_still=True)


def save(folder: str, out: str) -> None:
    """Save every view in a .blend file, which opens in colour on the first."""
    camera = _build_scenes(Path(folder))[0].camera
    spaces = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    for space in spaces:
        if space.type == "VIEW_3D":
            space.shading.color_type = "VERTEX"
            space.clip_end = camera.data.clip_end
            space.region_3d.view_perspective = "CAMERA"
    bpy.ops.wm.save_as_mainfile(filepath=out, compress=True)


def _build_scenes(folder: Path) -> list[bpy.types.Scene]:
    """Read the `scene.json` and `meshes.npz` that simgen wrote. The first scene is the active one."""
    world = json.loads((folder / "scene.json").read_text(encoding="utf-8"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    light = world["views"][0]["light"]
    meshes = _read_meshes(world, light, folder / "meshes.npz")
    objects = [_make_object(each, meshes[each["mesh"]]) for each in world["objects"]]
    sky = _make_sky(light)
    scenes = [bpy.context.scene, *(bpy.data.scenes.new(view["name"]) for view in world["views"][1:])]
    for scene, view in zip(scenes, world["views"], strict=True):
        scene.name = view["name"]
        scene.world = sky
        scene["hash"] = world["hash"]
        scene["fog_start"] = view["fog_start"]
        scene["fog_density"] = view["fog_density"]
        scene.camera = _make_camera(f"camera ({scene.name})", view["camera"])
        scene.collection.objects.link(scene.camera)
        scene.collection.objects.link(_make_sun(f"sun ({scene.name})", view["light"], world["fog"]))
        for name, members in view["collections"].items():
            if members:
                collection = bpy.data.collections.new(name if scene == scenes[0] else f"{name} ({scene.name})")
                scene.collection.children.link(collection)
                for member in members:
                    collection.objects.link(objects[member])
        for member in view["collections"]["room lights"]:
            objects[member].visible_camera = objects[member].visible_shadow = False
            objects[member].display_type = "BOUNDS"
        _set_up_cycles(scene, (view["camera"]["width"], view["camera"]["height"]), world["samples"])
    return scenes


def _read_meshes(world: dict, light: dict, path: Path) -> list[bpy.types.Mesh]:
    table = world["material_table"]
    haze = light["horizon"] if world["fog"] else None

    @cache
    def material(index: int) -> bpy.types.Material:
        return make_material(world["materials"][index], table, light["lamps"], haze)

    with np.load(path) as arrays:
        columns = [np.split(arrays[name], arrays["ends"][:-1]) for name in ("corners", "colours", "materials")]
    return [
        _make_mesh(name, corners, colours, materials, material, table["facade"])
        for name, corners, colours, materials in zip(world["meshes"], *columns, strict=True)
    ]


def _make_mesh(
    name: str,
    corners: np.ndarray,
    colours: np.ndarray,
    materials: np.ndarray,
    material: Callable[[int], bpy.types.Material],
    facade: dict,
) -> bpy.types.Mesh:
    """Make a mesh of triangles (N, 3, xyz). Each has sRGB `colours` in bytes, and an index to pass to `material`."""
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    faces = faces.reshape(-1, 3)
    kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    corners = corners[kept]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces[kept].tolist())
    used, slots = np.unique(materials[kept], return_inverse=True)
    for index in used.tolist():
        mesh.materials.append(material(index))
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))

    rgba = np.column_stack([colours[kept] / 255, np.ones(len(corners))]).astype(np.float32)
    colour_attribute = mesh.color_attributes.new(COLOUR, "BYTE_COLOR", "CORNER")
    colour_attribute.data.foreach_set("color_srgb", np.repeat(rgba, 3, axis=0).ravel())
    mesh.color_attributes.active_color = colour_attribute

    face_materials = np.array([each.name for each in mesh.materials])[slots]
    uvs = _planar_uvs(corners)
    is_facade = face_materials == "windows"
    uvs[is_facade] = _facade_uvs(uvs[is_facade], facade)
    mesh.uv_layers.new().data.foreach_set("uv", uvs.ravel())
    is_glowing = face_materials == "glow"
    if is_glowing.any():
        mesh.attributes.new(BRIGHTNESS, "FLOAT", "FACE").data.foreach_set(
            "value", _lamp_brightness(corners, is_glowing)
        )

    mesh.polygons.foreach_set("use_smooth", np.ones(len(mesh.polygons), bool))
    if bpy.app.version >= (4, 1):
        mesh.set_sharp_from_angle(angle=_CREASE)
    else:
        mesh.use_auto_smooth = True
        mesh.auto_smooth_angle = _CREASE
    mesh.update()
    return mesh


def _face_normals(corners: np.ndarray) -> np.ndarray:
    """Each is twice as long as its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _planar_uvs(corners: np.ndarray) -> np.ndarray:
    """Metres along and up each face, so that rows of blocks lie level. On a level face they are x and y."""
    normals = _face_normals(corners)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    along = np.cross((0, 0, 1), normals)
    along[np.linalg.norm(along, axis=1) < 0.01] = (1, 0, 0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    return (corners @ np.stack([along, np.cross(normals, along)], axis=2)).astype(np.float32)


def _facade_uvs(uvs: np.ndarray, facade: dict) -> np.ndarray:
    """Whole numbers of bays and storeys on each side of a building. Either triangle of a side spans all of it."""
    low = uvs.min(axis=1, keepdims=True)
    span = np.ptp(uvs, axis=1, keepdims=True)
    cells = np.maximum(1, np.rint(span / (facade["bay_width"], facade["storey_height"])))
    return np.rint(low) + (uvs - low) / np.maximum(span, 1e-6) * cells


def _lamp_brightness(corners: np.ndarray, is_glowing: np.ndarray) -> np.ndarray:
    """Each face's strength as a lamp. A small, high one must be far brighter to light the ground under it."""
    area = np.linalg.norm(_face_normals(corners[is_glowing]), axis=1).sum() / 2
    return np.clip(3 * corners[..., 2].mean(axis=1) ** 2 / max(area, 0.1), 3, 300).astype(np.float32)


def _make_object(description: dict, mesh: bpy.types.Mesh) -> bpy.types.Object:
    item = bpy.data.objects.new(description["name"], mesh)
    item.location = description["position"]
    item.rotation_euler.z = math.radians(description["yaw"])
    for name, value in description["properties"].items():
        item[name] = value
    return item


def _make_camera(name: str, given: dict) -> bpy.types.Object:
    """Convert simgen's camera, which has its focal length and its centre in pixels, with y down the picture."""
    width = given["width"]
    x, y = given["centre"]
    data = bpy.data.cameras.new(name)
    data.sensor_fit = "HORIZONTAL"
    data.clip_start, data.clip_end = 0.05, 20_000
    data.shift_x, data.shift_y = 0.5 - x / width, (y - given["height"] / 2) / width
    if given["perspective"]:
        data.lens = data.sensor_width * given["focal"] / width
    else:
        data.type = "ORTHO"
        data.ortho_scale = width / given["focal"]
    camera = bpy.data.objects.new(name, data)
    axes = Matrix([given["right"], -Vector(given["down"]), -Vector(given["forward"])])
    camera.location = given["eye"]
    camera.rotation_euler = axes.transposed().to_euler()
    return camera


def _make_sun(name: str, light: dict, fog: float) -> bpy.types.Object:
    """Make the sun, or the moon at night. Fog widens its disc, which softens the shadows."""
    brightest = max(light["sun"])
    lamp = bpy.data.lights.new(name, "SUN")
    lamp.energy = _DIRECT_FRACTION * math.pi * brightest
    lamp.color = [channel / brightest for channel in light["sun"]]
    lamp.angle = math.radians(2 + 30 * fog)
    sun = bpy.data.objects.new(name, lamp)
    sun.rotation_euler = Vector(light["to_sun"]).to_track_quat("Z", "Y").to_euler()
    return sun


def _make_sky(light: dict) -> bpy.types.World:
    """Make a gradient for the camera and for reflections. Matt surfaces get a more even light, which is less blue."""
    sky = bpy.data.worlds.new("sky")
    nodes = Nodes(sky)
    z = nodes.add("SeparateXYZ", {0: nodes.add("TexCoord").outputs["Generated"]}).outputs["Z"]
    near_horizon = nodes.math("POWER", nodes.remap(z, (0, 1), (1, 0)), 5.0)
    gradient = nodes.mix(near_horizon, (*light["zenith"], 1.0), (*light["horizon"], 1.0))
    below, above = ((*(_DIRECT_FRACTION * channel for channel in light[name]), 1.0) for name in ("below", "above"))
    ambient = nodes.mix(nodes.remap(z, (-0.2, 0.2), (0, 1)), below, above)
    path = nodes.add("LightPath").outputs
    is_seen = nodes.math("MAXIMUM", path["Is Camera Ray"], path["Is Glossy Ray"])
    nodes.finish("OutputWorld", nodes.out("Background", {"Color": nodes.mix(is_seen, ambient, gradient)}))
    # Bounces find so even a sky by themselves, which leaves every light sample for the sun and the lamps.
    sky.cycles.sampling_method = "NONE"
    return sky


def _set_up_cycles(scene: bpy.types.Scene, size: tuple[int, int], samples: int) -> None:
    import _cycles

    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    # The film-like transforms would wash the world's colours out.
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples = samples
    cycles.max_bounces = 6
    cycles.transparent_max_bounces = 32
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sample_clamp_indirect = 3.0
    # Debian builds Blender without the denoiser, and a render that asks for it there fails.
    cycles.use_denoising = _cycles.with_openimagedenoise
