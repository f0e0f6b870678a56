"""Gazebo worlds and models in SDF. What collides is imported."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from simgen.core.files.xml import read_xml
from simgen.core.kernel import Floats
from simgen.formats.maps.columns import DEFAULT_CELL, Columns, headroom
from simgen.formats.maps.map_data import Found, MapError, Settings, require_few
from simgen.formats.maps.sdf_floor import choose_floor, floor_levels
from simgen.formats.maps.sdf_gravity import dropped
from simgen.formats.maps.sdf_models import SdfModel, read_models
from simgen.formats.maps.sdf_names import category_of
from simgen.formats.maps.sdf_shapes import as_object
from simgen.scene.assets.catalogue import built_in_catalogue
from simgen.world.world import SceneObject

_SKIRTING = 0.02
"""A mesh that is this low, in metres, is part of the floor."""
_LEAST_ROOM = 2.0
"""The shortest side of a room, in metres."""
_NOTABLE_SHARE = 0.2
"""Another level is worth a word if it has this share of the floor's open area."""


def read_sdf(path: Path, settings: Settings) -> Found:
    root = read_xml(path)
    if root.tag not in ("sdf", "gazebo"):
        raise MapError(f"is not SDF: it begins with <{root.tag[:40]}>. For URDF, convert it with `gz sdf -p` first.")
    worlds = root.findall("world")
    if len(worlds) > 1:
        raise MapError(f"holds {len(worlds)} worlds. Give each a file of its own.")
    world = worlds[0] if worlds else root
    if world.find("population") is not None:
        raise MapError("has a <population>, which is not supported. Save the world from Gazebo to list its models.")
    found = Found([])
    if actors := world.findall("actor"):
        found.warnings.append(f"Its {len(actors)} moving <actor> elements are left out.")
    models = read_models(world, path)
    floor = _floor_height(models, found.warnings) if settings.floor is None else settings.floor
    spawned = [model.lowered(floor) for model in models]
    settled = dropped(spawned)
    if fallen := [model.name for model, before in zip(settled, spawned, strict=True) if model is not before]:
        more = f" and {len(fallen) - 1:,} more" if len(fallen) > 1 else ""
        found.warnings.append(f"What is not static and starts in the air is dropped, as in Gazebo: {fallen[0]}{more}.")
    has_meshes = any(model.surfaces for model in settled)
    middles = _middles(settled) if has_meshes else np.empty((0, 3))
    for model in settled:
        found.objects += _objects(model, middles, settings)
        require_few(len(found.objects))
    if not found.objects:
        found.warnings.append("Nothing on its floor has a <collision>, so it is open ground.")
    return found


def _floor_height(models: list[SdfModel], warnings: list[str]) -> float:
    levels = floor_levels(models)
    floor = choose_floor(levels)
    if abs(floor.height) > 0.005:
        warnings.append(f"Its floor is taken to be at a height of {floor.height:.3g} m. If it is not, give --floor.")
    other = max((level for level in levels if level is not floor), key=lambda level: level.open_area, default=None)
    if other is not None and other.open_area > _NOTABLE_SHARE * floor.open_area:
        warnings.append(
            f"It has another level, of {other.open_area:,.0f} m², which the robot cannot climb to or from. "
            f"To import that one, give --floor {other.height:g}."
        )
    return floor.height


def _middles(models: list[SdfModel]) -> Floats:
    """A point of each model that collides: the middle of its first shape."""
    middles = []
    for model in models:
        if shapes := model.shapes():
            middles.append(shapes[0].mean(axis=(0, 1)))
    return np.array(middles)


def _is_shell(corners: Floats, middles: Floats) -> bool:
    """Whether a closed mesh is the skin of a room, with other models within it. To Gazebo every mesh is hollow."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    if (high - low).min() < _LEAST_ROOM:
        return False
    volume = np.linalg.det(corners - low).sum() / 6
    if volume < 0.5 * np.prod(high - low):
        return False
    is_own = np.isclose(middles, corners.mean(axis=(0, 1))).all(axis=1)
    return bool((((middles > low) & (middles < high)).all(axis=1) & ~is_own).any())


def _objects(model: SdfModel, middles: Floats, settings: Settings) -> list[SceneObject]:
    """A model's primitives make one object, and its meshes a box for each run of like columns.

    `middles` has a point of each model.
    """
    category = category_of(model)
    primitives = as_object(model.name, category, model.solids, model.yaw, max(model.mass, 0.01), model.fixed)
    found = [] if primitives is None else [primitives]
    surfaces = [surface for surface in model.surfaces if surface.corners[..., 2].max() > _SKIRTING]
    if not surfaces:
        return found
    points = np.concatenate([surface.corners for surface in surfaces]).reshape(-1, 3)
    cell = settings.cell_size or DEFAULT_CELL
    columns = Columns(points.min(axis=0), points.max(axis=0), cell, _SKIRTING, headroom(settings.body))
    for surface in surfaces:
        columns.add_surface(surface.corners, surface.colours, solid=not _is_shell(surface.corners, middles))
    # What reaches the headroom is a wall, unless its name says that it is something such as a wardrobe.
    is_furniture = category in built_in_catalogue().designs
    for box in columns.boxes(f"{model.name}."):
        found.append(box if box.is_wall and not is_furniture else replace(box, category=category))
    return found
