"""Converting a world into Blender objects and views, and writing the files that pass them to Blender.

The views have the cameras, the cutaway and the light of simgen's previews. `blender_scripts/world.py` reads the files.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from simgen.core.files.writers import write_json
from simgen.core.kernel import Floats
from simgen.render.geometry import FlatSurface, room_ceiling, visible_floors
from simgen.render.lighting import Daylight, daylight_at
from simgen.render.preview.pipeline import fog_profile
from simgen.render.preview.projection import PreviewCamera
from simgen.render.preview.viewpoints import choose_viewpoints
from simgen.render.preview.views import PreviewView, eye_level, overview, top_view
from simgen.world.assets import Asset, Vec3
from simgen.world.materials import FACADE, GLASS, MATERIAL_SPECS, MATERIALS, Finish, MaterialSpec
from simgen.world.outlines import bounding_rectangle
from simgen.world.surfaces import ColouredTriangles, asset_triangles
from simgen.world.world import Region, SceneObject, World

VIEWS = ("whole", "overview", "top", "eye")

_MATERIAL_NAMES = (*MATERIALS, *(f"{name} ceiling" for name in MATERIALS), "room light")
_ROOM_LIGHT = Finish("glow", "#f4f2ee")
# In degrees. From above, a lower sun would leave rooms and streets in shadow.
_MIN_SUN_FROM_ABOVE = 35.0
# Cycles draws black where two faces overlap in one plane. So touching parts are grown, touching fixed objects are
# moved, and the layers of a ceiling are lowered, each by a different multiple of these distances in metres.
_GROWTH = 0.0002
_NUDGE = np.array([0.00011, 0.00013, 0.00017])
_LAYER_GAP = 0.002

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class BlenderMesh:
    """Blender's mesh data, which any number of objects may share. Its materials index `_MATERIAL_NAMES`."""

    name: str
    triangles: ColouredTriangles


@dataclass(frozen=True, eq=False)
class BlenderObject:
    """One Blender object, and its custom properties."""

    name: str
    mesh: BlenderMesh
    properties: Mapping[str, object] = field(default_factory=dict)
    position: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0


@dataclass(frozen=True)
class BlenderView:
    """One Blender scene. Fog begins `fog_start` metres from the camera, and `fog_density` is per metre."""

    name: str
    camera: PreviewCamera
    light: Daylight
    collections: Mapping[str, Sequence[BlenderObject]]
    fog_start: float
    fog_density: float


def build_views(world: World, names: Sequence[str], size: tuple[int, int], pose: Vec3 | None) -> list[BlenderView]:
    """Build the named `VIEWS`. "whole" shows the world unchanged, and the others cut walls away or add a backdrop."""
    converter = _ObjectConverter(world)
    surroundings, *floors = visible_floors(world, endless=True)
    horizon = _flat_object("horizon", surroundings)
    ground = [_floor_object(floor) for floor in floors]
    ceilings, room_lights = _ceiling_objects(world)
    x0, y0, x1, y1 = world.bounds
    views = []
    for name in names:
        view = _preview_view(world, name, size, pose)
        light = daylight_at(world.ambience.hour, world.ambience.fog, 0.0 if view.inside else _MIN_SUN_FROM_ABOVE)
        collections = {
            "objects": [converter.convert(item) for item in view.objects if not item.is_wall],
            "walls": [converter.convert(item) for item in view.objects if item.is_wall],
            "ground": [*ground, horizon] if view.inside else ground,
            "ceilings": ceilings if view.inside else [],
            "room lights": room_lights if view.inside or light.lamps > 0.5 else [],
        }
        fog_start, fog_density = fog_profile(view, ((x0 + x1) / 2, (y0 + y1) / 2, 0))
        views.append(BlenderView(name, view.camera, light, collections, fog_start, fog_density))
    return views


@contextmanager
def scene_files(world: World, views: Sequence[BlenderView], samples: int) -> Iterator[Path]:
    """Yield a temporary folder with `scene.json` and `meshes.npz`, which describe some views of a world."""
    objects = _enumerate_distinct(item for view in views for items in view.collections.values() for item in items)
    meshes = _enumerate_distinct(item.mesh for item in objects)
    description = {
        "hash": world.hash,
        "fog": world.ambience.fog,
        "samples": samples,
        "materials": _MATERIAL_NAMES,
        "material_table": {
            "specs": {name: _spec_data(spec) for name, spec in MATERIAL_SPECS.items()},
            "facade": FACADE._asdict(),
            "glass": GLASS._asdict(),
        },
        "meshes": [mesh.name for mesh in meshes],
        "objects": [{**vars(item), "mesh": meshes[item.mesh]} for item in objects],
        "views": [
            {
                **vars(view),
                "camera": view.camera._asdict(),
                "light": view.light._asdict(),
                "collections": {name: [objects[item] for item in items] for name, items in view.collections.items()},
            }
            for view in views
        ],
    }
    corners, colours, materials = map(np.concatenate, zip(*(mesh.triangles for mesh in meshes), strict=True))
    ends = np.cumsum([len(mesh.triangles.corners) for mesh in meshes])
    with tempfile.TemporaryDirectory(prefix="simgen-scene-") as folder:
        write_json(Path(folder) / "scene.json", description, indent=None)
        np.savez(Path(folder) / "meshes.npz", corners=corners, colours=colours, materials=materials, ends=ends)
        yield Path(folder)


def _enumerate_distinct(items: Iterable[_Item]) -> dict[_Item, int]:
    return {item: index for index, item in enumerate(dict.fromkeys(items))}


def _spec_data(spec: MaterialSpec) -> dict[str, object]:
    return vars(spec) | {
        "blocks": spec.blocks._asdict() if spec.blocks else None,
        "stripes": spec.stripes._asdict() if spec.stripes else None,
        "noise": [layer._asdict() for layer in spec.noise],
    }


def _preview_view(world: World, name: str, size: tuple[int, int], pose: Vec3 | None) -> PreviewView:
    if name == "eye":
        return eye_level(world, pose or choose_viewpoints(world, 1)[0], *size)
    if name == "top":
        return top_view(world, *size)
    view = overview(world, *size)
    return replace(view, objects=world.objects) if name == "whole" else view


class _ObjectConverter:
    """A converter from scene objects to Blender objects. Each is converted once, however many views show it."""

    def __init__(self, world: World) -> None:
        fixed = [item for item in world.objects if item.fixed]
        steps = _separation_steps(np.array([_bounding_box(item) for item in fixed]))
        self._nudge_steps = {item.id: step for item, step in zip(fixed, steps, strict=True)}
        self._originals = {item.id: item for item in world.objects}
        self._meshes: dict[Asset, BlenderMesh] = {}
        self._converted: dict[SceneObject, BlenderObject] = {}

    def convert(self, item: SceneObject) -> BlenderObject:
        """Convert an object. One that only a view has, such as a cut wall or the plinth, gets no custom properties."""
        if item in self._converted:
            return self._converted[item]
        if item.asset not in self._meshes:
            self._meshes[item.asset] = BlenderMesh(item.category, asset_triangles(_separate_parts(item.asset)))
        properties: dict[str, object] = {}
        if self._originals.get(item.id) == item:
            name = item.id
            properties = {"id": item.id, "category": item.category, "fixed": item.fixed, "mass": item.asset.mass}
        elif item.id in self._originals:
            name = f"{item.id} (cut)"
        else:
            name = item.category
        x, y, z = (item.position + self._nudge_steps.get(item.id, 0) * _NUDGE).tolist()
        self._converted[item] = BlenderObject(name, self._meshes[item.asset], properties, (x, y, z), item.yaw)
        return self._converted[item]


def _bounding_box(item: SceneObject) -> Floats:
    corners = bounding_rectangle(item)
    bottom = item.position[2]
    return np.array([(*corners.min(axis=0), bottom), (*corners.max(axis=0), bottom + item.asset.size[2])])


def _separation_steps(boxes: Floats) -> list[int]:
    """Give each box (N, low and high, xyz) a small integer, so that touching boxes differ: greedy graph colouring."""
    lows, highs = boxes.reshape(-1, 2, 3).transpose(1, 0, 2)
    steps = np.full(len(lows), -1)
    largest_first = np.argsort(-np.prod(highs - lows, axis=1), kind="stable")
    for index in largest_first:
        touching = ((lows <= highs[index] + 1e-4) & (highs >= lows[index] - 1e-4)).all(axis=1)
        taken = set(steps[touching].tolist())
        steps[index] = min(set(range(len(taken) + 1)) - taken)
    return [int(step) for step in steps]


def _separate_parts(asset: Asset) -> Asset:
    """Grow an asset's parts so that no two that touch have faces in one plane."""
    if asset.mesh is not None:
        return asset
    steps = _separation_steps(np.array([part.extent for part in asset.parts]))
    sizes = np.array([part.size for part in asset.parts]) + 2 * _GROWTH * np.array(steps)[:, None]
    grown = (replace(part, size=tuple(size)) for part, size in zip(asset.parts, sizes.tolist(), strict=True))
    return replace(asset, parts=tuple(grown))


def _floor_object(floor: FlatSurface) -> BlenderObject:
    floor_object = _flat_object(floor.name, floor)
    if floor.owner is None:
        return floor_object
    key = "region" if isinstance(floor.owner, Region) else "room"
    return replace(floor_object, properties={key: floor.owner.id, "kind": floor.owner.kind})


def _ceiling_objects(world: World) -> tuple[list[BlenderObject], list[BlenderObject]]:
    """Return the ceilings with their light panels, and the invisible sheets just below them that light the rooms."""
    ceilings = []
    lights = []
    for room in world.rooms:
        ceiling, *panels = room_ceiling(room)
        material = f"{ceiling.finish.material} ceiling"
        ceilings.append(_flat_object(f"{room.id} (ceiling)", _lower(ceiling, 1), material))
        ceilings += [_flat_object(f"{room.id} (panels)", _lower(each, 2)) for each in panels if each.area.area > 0]
        light = ceiling._replace(finish=_ROOM_LIGHT)
        lights.append(_flat_object(f"{room.id} (light)", _lower(light, 3), "room light"))
    return ceilings, lights


def _lower(surface: FlatSurface, layers: int) -> FlatSurface:
    return surface._replace(height=surface.height - layers * _LAYER_GAP)


def _flat_object(name: str, surface: FlatSurface, material: str | None = None) -> BlenderObject:
    """An object for a surface, in its own material or in another of `_MATERIAL_NAMES`."""
    triangles = surface.coloured_triangles()
    if material is not None:
        triangles.materials[:] = _MATERIAL_NAMES.index(material)
    return BlenderObject(name, BlenderMesh(name, triangles))
