"""Turning the models of an SDF world into objects: settling loose models, and giving each a category.

A model's primitives become one object, which is fixed if the model is static. Its meshes become fixed boxes, and a
watertight one is filled unless it is the shell of a room. A model that is not static and starts in the air is lowered
onto what is under it, unless it is kinematic, has no gravity or has a joint to the world.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from simgen.core.files.xml import read_xml
from simgen.core.kernel import Floats
from simgen.core.text import join_limited
from simgen.formats.maps.columns import DEFAULT_CELL, ColumnGrid, headroom_for
from simgen.formats.maps.map_data import MapData, MapError, MapOptions, check_object_count
from simgen.formats.maps.sdf.floor import find_floor_height
from simgen.formats.maps.sdf.models import SdfModel, read_models
from simgen.formats.maps.sdf.shapes import make_object
from simgen.scene.assets.catalogue import built_in_catalogue
from simgen.world.world import SceneObject

# In metres.
_FLOOR_TOLERANCE = 0.02
"""A mesh that is this low is part of the floor."""
_RESTING_GAP = 0.01
"""A model that is this close to what is under it stays where it is."""
_MIN_ROOM_SIDE = 2.0
_MIN_BUILDING_SIDE = 4.0
"""A static model of an unknown kind that is this wide in both directions is a building."""

_PUBLISHER_PREFIX = re.compile(r"^aws_robomaker_[a-z]+_")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Words after the noun that only name a variant, as in `table_left`.
_VARIANT_WORDS = frozenset(
    re.findall(
        r"\w+",
        """clone copy model static collision new old left right front back north south east west inner outer top bottom
        small medium large big tall short long open closed black white grey gray red green blue yellow brown wood
        wooden metal""",
    )
)
_PREPOSITIONS = frozenset({"at", "behind", "beside", "between", "by", "for", "in", "near", "on", "under", "with"})
_STRUCTURE_CATEGORIES = {
    "floor": "floor",
    "ground": "floor",
    "ceiling": "ceiling",
    "roof": "ceiling",
    "door": "door",
    "window": "window",
    "column": "pillar",
    **dict.fromkeys(("house", "building", "room", "maze", "arena"), "walls"),
}


def read_sdf(path: Path, options: MapOptions) -> MapData:
    """Read a Gazebo world, or a single model."""
    world = _find_world(read_xml(path))
    data = MapData([])
    if actors := world.findall("actor"):
        data.warnings.append(f"Its {len(actors)} moving <actor> elements are left out.")
    models = read_models(world, path)
    floor = find_floor_height(models, data.warnings) if options.floor is None else options.floor
    spawned = [model.lower(floor) for model in models]
    settled = _drop_loose_models(spawned)
    if fallen := [model.name for model, before in zip(settled, spawned, strict=True) if model is not before]:
        names = join_limited(fallen, 1)
        data.warnings.append(f"What is not static and starts in the air is dropped, as in Gazebo: {names}.")
    centres = np.empty((0, 3))
    if any(model.meshes for model in settled):
        centres = np.array([model.shapes[0].mean(axis=(0, 1)) for model in settled if model.shapes])
    for model in settled:
        data.objects += _make_objects(model, centres, options)
        check_object_count(len(data.objects))
    if not data.objects:
        data.warnings.append("Nothing on its floor has a <collision>, so it is open ground.")
    return data


def _find_world(root: Element) -> Element:
    if root.tag not in ("sdf", "gazebo"):
        raise MapError(f"is not SDF: it begins with <{root.tag[:40]}>. For URDF, convert it with `gz sdf -p` first.")
    worlds = root.findall("world")
    if len(worlds) > 1:
        raise MapError(f"holds {len(worlds)} worlds. Give each a file of its own.")
    world = worlds[0] if worlds else root
    if world.find("population") is not None:
        raise MapError("has a <population>, which is not supported. Save the world from Gazebo to list its models.")
    return world


def _drop_loose_models(models: Sequence[SdfModel]) -> list[SdfModel]:
    """Lower each loose model straight onto the floor at z = 0 or onto what is under it, as Gazebo does at the start.

    A model that does not move is returned as the same object. Nothing topples or slides.
    """
    result = list(models)
    loose = [index for index, model in enumerate(models) if not (model.fixed or model.suspended)]
    if not loose:
        return result
    faces = [np.concatenate([np.empty((0, 3, 3)), *model.shapes]) for model in models]
    lows = np.array([each.min(axis=(0, 1), initial=np.inf) for each in faces])
    highs = np.array([each.max(axis=(0, 1), initial=-np.inf) for each in faces])
    for index in sorted(loose, key=lambda index: lows[index, 2]):
        bottom = lows[index, 2]
        if not len(faces[index]) or bottom <= _RESTING_GAP:
            continue
        overlaps = (lows[:, :2] < highs[index, :2]).all(axis=1) & (highs[:, :2] > lows[index, :2]).all(axis=1)
        below = np.flatnonzero(overlaps & (lows[:, 2] < bottom))
        distance = bottom - _support_height(faces[index], [faces[other] for other in below])
        if distance > _RESTING_GAP:
            result[index] = models[index].lower(distance)
            faces[index] = faces[index] - (0, 0, distance)
            lows[index, 2] -= distance
    return result


def _support_height(falling: Floats, others: Sequence[Floats]) -> float:
    """Return the height of the highest face under a model, or of the floor. Contact with its side does not hold it."""
    footprint = shapely.multipoints(falling[..., :2].reshape(-1, 2)).convex_hull.buffer(-_RESTING_GAP / 2)
    shapely.prepare(footprint)
    middle = (falling[..., 2].min() + falling[..., 2].max()) / 2
    height = 0.0
    for faces in others:
        tops = faces[..., 2].max(axis=1)
        is_between = (tops > height) & (tops <= middle)
        is_under = shapely.intersects(footprint, shapely.polygons(faces[is_between][..., :2]))
        height = float(tops[is_between][is_under].max(initial=height))
    return height


def _make_objects(model: SdfModel, centres: Floats, options: MapOptions) -> list[SceneObject]:
    """Return one object for a model's primitives, and boxes for its meshes. `centres` has a point of each model."""
    category = _categorize(model)
    mass = max(model.mass, 0.01)
    primitives = make_object(model.name, category, model.primitives, yaw=model.yaw, mass=mass, fixed=model.fixed)
    objects = [] if primitives is None else [primitives]
    meshes = [mesh for mesh in model.meshes if mesh.corners[..., 2].max() > _FLOOR_TOLERANCE]
    if not meshes:
        return objects
    points = np.concatenate([mesh.corners for mesh in meshes]).reshape(-1, 3)
    cell = options.cell_size or DEFAULT_CELL
    grid = ColumnGrid(points.min(axis=0), points.max(axis=0), cell, _FLOOR_TOLERANCE, headroom_for(options.body))
    for mesh in meshes:
        grid.add_surface(mesh.corners, mesh.colours, solid=not _is_room_shell(mesh.corners, centres))
    # A box that reaches the headroom is a wall, unless the model is named as furniture, such as a wardrobe.
    is_furniture = category in built_in_catalogue().designs
    for box in grid.to_boxes(f"{model.name}."):
        objects.append(box if box.is_wall and not is_furniture else replace(box, category=category))
    return objects


def _is_room_shell(corners: Floats, centres: Floats) -> bool:
    """Whether a closed mesh is the shell of a room, with other models within it. To Gazebo every mesh is hollow."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    if (high - low).min() < _MIN_ROOM_SIDE:
        return False
    volume = np.linalg.det(corners - low).sum() / 6
    if volume < 0.5 * np.prod(high - low):
        return False
    is_own = np.isclose(centres, corners.mean(axis=(0, 1))).all(axis=1)
    is_inside = ((centres > low) & (centres < high)).all(axis=1)
    return bool((is_inside & ~is_own).any())


def _categorize(model: SdfModel) -> str:
    """Return the built-in category that a model's name ends with, so `ChairA_01` is a chair, or else the name's words.

    Walls and buildings get categories that are never a goal in ObjectNav.
    """
    words = _words_up_to_noun(model.name)
    if words[-1] in _STRUCTURE_CATEGORIES:
        return _STRUCTURE_CATEGORIES[words[-1]]
    catalogue = built_in_catalogue()
    for start in range(len(words)):
        noun = "_".join(words[start:])
        # In the catalogue a box is a crate, and in Gazebo it is only a shape.
        if noun != "box" and "wall" not in words[-1] and (category := catalogue.find(noun)) is not None:
            return category
    if _names_a_wall(model.name):
        return "wall" if model.fixed and len(model.primitives) <= 1 else "walls"
    # Gazebo's Building Editor makes one model of links called Wall_0, Wall_1 and so on.
    if 2 * sum(map(_names_a_wall, model.links)) > len(model.links) or _is_building(model):
        return "walls"
    return "_".join(words)


def _words_up_to_noun(name: str) -> list[str]:
    words = [word.lower() for word in _WORD.findall(_PUBLISHER_PREFIX.sub("", name))]
    # What follows a preposition, and a room's name after a noun, say where the thing is.
    for index, word in enumerate(words[1:], 1):
        if word in _PREPOSITIONS or (words[index + 1 :] == ["room"] and len(words) > 2):
            words = words[:index]
            break
    while len(words) > 1 and (len(words[-1]) == 1 or words[-1] in _VARIANT_WORDS):
        words.pop()
    return words or ["model"]


def _names_a_wall(name: str) -> bool:
    words = _words_up_to_noun(name)
    return any(re.search(r"^walls?|walls?$", word) and not word.startswith("wallet") for word in words)


def _is_building(model: SdfModel) -> bool:
    if not (model.fixed and model.shapes):
        return False
    points = np.concatenate(model.shapes).reshape(-1, 3)
    return bool(np.ptp(points[:, :2], axis=0).min() >= _MIN_BUILDING_SIDE)
