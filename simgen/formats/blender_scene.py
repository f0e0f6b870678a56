"""A world as the things that Blender will hold: objects, floors and ceilings, with no two faces in one place.

The views of a world in Blender. They have the cameras, the cut-away walls and the light of simgen's previews.

The files in which a world is handed to `blender_scripts/stage.py`.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import shapely

from simgen.core.files.writers import write_json
from simgen.core.kernel import Floats
from simgen.render.geometry import FlatSurface, ceiling_surfaces, floor_surfaces
from simgen.render.lighting import Light, light_at
from simgen.render.preview import views as shots
from simgen.render.preview.pipeline import PreviewView
from simgen.render.preview.projection import PreviewCamera
from simgen.render.preview.viewpoints import choose_viewpoints, room_at
from simgen.world.assets import Asset, Vec3
from simgen.world.ground import area_of
from simgen.world.materials import MATERIALS, Finish
from simgen.world.outlines import bounding_rectangle
from simgen.world.surfaces import ColouredTriangles, asset_triangles
from simgen.world.world import SceneObject, World

MATERIAL_NAMES = (*MATERIALS, *(f"{name} ceiling" for name in MATERIALS), "room light")

# Cycles draws black where two faces overlap in one plane, so parts that meet are grown by different numbers of
# _GROWTH, and fixed objects that meet are moved by different numbers of _NUDGE. Both are in metres.
_GROWTH, _NUDGE = 0.0002, np.array([0.00011, 0.00013, 0.00017])
_LAYER, _ROOM_LIGHT = 0.002, "#f4f2ee"


@dataclass(frozen=True, eq=False)
class BlenderMesh:
    """Blender's mesh data, which any number of things may share."""

    name: str
    skin: ColouredTriangles


@dataclass(frozen=True, eq=False)
class BlenderObject:
    """One Blender object, and its custom properties."""

    name: str
    surface: BlenderMesh
    properties: Mapping[str, object] = field(default_factory=dict)
    position: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0


class Cast:
    """The things that stand for a world's objects. Each is made once, however many views show it."""

    def __init__(self, world: World) -> None:
        fixed = [item for item in world.objects if item.fixed]
        self._nudges = dict(zip((item.id for item in fixed), _ranks(np.array([*map(_box, fixed)])), strict=True))
        self._own = {item.id: item for item in world.objects}
        self._surfaces: dict[Asset, BlenderMesh] = {}
        self._things: dict[SceneObject, BlenderObject] = {}

    def thing(self, item: SceneObject) -> BlenderObject:
        """`item` is one of the world's objects, or a view's own: a cut wall or the base, which gets no properties."""
        if item.asset not in self._surfaces:
            self._surfaces[item.asset] = BlenderMesh(item.category, asset_triangles(_parts_apart(item.asset)))
        if item not in self._things:
            own = self._own.get(item.id) == item
            x, y, z = (item.position + self._nudges.get(item.id, 0) * _NUDGE).tolist()
            self._things[item] = BlenderObject(
                item.id if own else f"{item.id} (cut)" if item.id in self._own else item.category,
                self._surfaces[item.asset],
                {"id": item.id, "category": item.category, "fixed": item.fixed, "mass": item.asset.mass} if own else {},
                (x, y, z),
                item.yaw,
            )
        return self._things[item]


def _box(item: SceneObject) -> Floats:
    corners, bottom = bounding_rectangle(item), item.position[2]
    return np.array([(*corners.min(axis=0), bottom), (*corners.max(axis=0), bottom + item.asset.size[2])])


def _ranks(boxes: Floats) -> list[int]:
    """Small numbers that differ between any two boxes (N, low and high, xyz) that meet. Large boxes choose first."""
    lows, highs = boxes.reshape(-1, 2, 3).transpose(1, 0, 2)
    ranks = np.full(len(lows), -1)
    for index in np.argsort(-np.prod(highs - lows, axis=1), kind="stable"):
        taken = set(ranks[((lows <= highs[index] + 1e-4) & (highs >= lows[index] - 1e-4)).all(axis=1)].tolist())
        ranks[index] = min(set(range(len(taken) + 1)) - taken)
    return [int(rank) for rank in ranks]


def _parts_apart(asset: Asset) -> Asset:
    if asset.mesh is not None:
        return asset
    ranks = _ranks(np.array([part.extent for part in asset.parts]))
    sizes = np.array([part.size for part in asset.parts]) + 2 * _GROWTH * np.array(ranks)[:, None]
    grown = (replace(part, size=tuple(size)) for part, size in zip(asset.parts, sizes.tolist(), strict=True))
    return replace(asset, parts=tuple(grown))


def underfoot(world: World) -> Iterator[BlenderObject]:
    """The land out to the horizon, then the ground, floors and regions. Each loses what later ones cover."""
    sheets = list(floor_surfaces(world, endless=True))
    labels = {area_of(room).wkb: (f"{room.id} (floor)", {"room": room.id, "kind": room.kind}) for room in world.rooms}
    labels |= {area_of(patch).wkb: (patch.id, {"region": patch.id, "kind": patch.kind}) for patch in world.regions}
    tree = shapely.STRtree([sheet.area for sheet in sheets])
    for index, sheet in enumerate(sheets):
        near = tree.query(sheet.area)
        shown = sheet.area.difference(shapely.union_all(tree.geometries[near[near > index]]))
        if shown.area > 0:
            name, properties = labels[sheet.area.wkb] if index > 1 else (("horizon", "ground")[index], {})
            yield BlenderObject(
                name, BlenderMesh(name, _flat(sheet._replace(area=shown), sheet.finish.material)), properties
            )


def overhead(world: World) -> tuple[list[BlenderObject], list[BlenderObject]]:
    """The rooms' ceilings with any panels in them, and under those an unseen sheet that lights each room."""

    def hung(name: str, sheet: FlatSurface, material: str, layer: int) -> BlenderObject:
        return BlenderObject(
            name, BlenderMesh(name, _flat(sheet._replace(height=sheet.height - layer * _LAYER), material))
        )

    seen, lights = [], []
    for room in world.rooms:
        ceiling, *panels = ceiling_surfaces(replace(world, rooms=(room,)))
        seen.append(hung(f"{room.id} (ceiling)", ceiling, f"{ceiling.finish.material} ceiling", 1))
        seen += [hung(f"{room.id} (panels)", each, each.finish.material, 2) for each in panels if each.area.area]
        lights.append(hung(f"{room.id} (light)", ceiling._replace(finish=Finish("glow", _ROOM_LIGHT)), "room light", 3))
    return seen, lights


def _flat(sheet: FlatSurface, material: str) -> ColouredTriangles:
    """A floor faces up, and what is over it faces down."""
    corners = sheet.triangles()
    upward = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] > 0
    wrong = upward == (sheet.height > 0)
    corners[wrong] = corners[wrong, ::-1]
    colours = np.tile(np.frombuffer(bytes.fromhex(sheet.finish.colour[1:]), np.uint8), (len(corners), 1))
    return ColouredTriangles(corners, colours, np.full(len(corners), MATERIAL_NAMES.index(material), np.uint8))


VIEWS = ("whole", "overview", "top", "eye")

# From above, a lower sun would leave rooms and streets in shadow.
_LOWEST_SUN_FROM_ABOVE = 35.0


@dataclass(frozen=True)
class BlenderView:
    """One Blender scene. Fog begins `fog_start` metres from the camera, and hides `fog_density` in each metre."""

    name: str
    camera: PreviewCamera
    light: Light
    collections: Mapping[str, Sequence[BlenderObject]]
    fog_start: float
    fog_density: float


def views(world: World, names: Sequence[str], size: tuple[int, int], pose: Vec3 | None) -> Iterator[BlenderView]:
    """`whole` holds the world and nothing else. The others add or cut away what makes a better picture."""
    cast, (horizon, *ground) = Cast(world), underfoot(world)
    ceilings, lights = overhead(world)
    fog, (x0, y0, x1, y1) = world.ambience.fog, world.bounds
    for name in names:
        shot = _shot(world, name, size, pose)
        light = light_at(world.ambience.hour, fog, 0.0 if shot.inside else _LOWEST_SUN_FROM_ABOVE)
        collections = {
            "objects": [cast.thing(item) for item in shot.objects if not item.is_wall],
            "walls": [cast.thing(item) for item in shot.objects if item.is_wall],
            "ground": [*ground, horizon] if shot.inside else ground,
            "ceilings": ceilings if shot.inside else [],
            "room lights": lights if shot.inside or light.lamps > 0.5 else [],
        }
        if shot.inside:
            start, density = 0.0, 0.04 * fog**1.7
        else:
            # Fog as thick as it is on the ground would hide a large world, so it is measured across the world.
            span = math.hypot(x1 - x0, y1 - y0)
            start = math.dist(shot.camera.eye, ((x0 + x1) / 2, (y0 + y1) / 2, 0)) - 0.2 * span
            density = 0.55 * fog / span if shot.camera.perspective else 0.0
        yield BlenderView(name, shot.camera, light, collections, start, density)


def _shot(world: World, name: str, size: tuple[int, int], pose: Vec3 | None) -> PreviewView:
    if name == "eye":
        pose = pose or choose_viewpoints(world, 1)[0]
        return shots.eye_level(world, pose, *size, indoors=room_at(world, *pose[:2]) is not None)
    shot = (shots.top_view if name == "top" else shots.overview)(world, *size)
    return replace(shot, objects=world.objects) if name == "whole" else shot


_Item = TypeVar("_Item")


@contextmanager
def staged_views(world: World, views: Sequence[BlenderView], samples: int) -> Iterator[Path]:
    """A temporary folder that describes some views of a world, and the things that they show."""
    things = _numbered(thing for view in views for members in view.collections.values() for thing in members)
    surfaces = _numbered(thing.surface for thing in things)
    stage = {
        "hash": world.hash,
        "fog": world.ambience.fog,
        "samples": samples,
        "materials": MATERIAL_NAMES,
        "meshes": [surface.name for surface in surfaces],
        "things": [{**vars(thing), "surface": surfaces[thing.surface]} for thing in things],
        "views": [
            {
                **vars(view),
                "camera": view.camera._asdict(),
                "light": view.light._asdict(),
                "collections": {name: [things[thing] for thing in held] for name, held in view.collections.items()},
            }
            for view in views
        ],
    }
    corners, colours, materials = map(np.concatenate, zip(*(surface.skin for surface in surfaces), strict=True))
    ends = np.cumsum([len(surface.skin.corners) for surface in surfaces])
    with tempfile.TemporaryDirectory(prefix="simgen-stage-") as folder:
        write_json(Path(folder) / "stage.json", stage, indent=None)
        np.savez(Path(folder) / "meshes.npz", corners=corners, colours=colours, materials=materials, ends=ends)
        yield Path(folder)


def _numbered(items: Iterable[_Item]) -> dict[_Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}
