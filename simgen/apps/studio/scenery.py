"""A world as the page's 3D view takes it: one array of coloured triangles, and the overlays for navigation."""

import json
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from simgen.nav.nav_data import ShortestPaths, WorldGeometry
from simgen.render.geometry import triangulate, visible_floors
from simgen.render.lighting import daylight_at
from simgen.render.preview.views import cut_away
from simgen.world.navigation import Episode
from simgen.world.outlines import to_world
from simgen.world.surfaces import asset_triangles
from simgen.world.world import SceneObject, World

# A world with more triangles than this is sent in less detail.
_MAX_TRIANGLES = 120_000
_COARSEST_DETAIL = 2
_MAX_EPISODES = 100
_MIN_SUN_ELEVATION = 50.0


def encode_scenery(world: World, cut: bool) -> bytes:
    """Pack a world for `readScenery` in the page's shapes.js.

    First comes the length of a JSON header as a little-endian uint32, then the header, then nine float32s for each
    triangle, and then three bytes of colour for each. The header says which triangles are each object's.

    With `cut`, walls are lowered to show the rooms. An object that hung on them has a bounding box and no triangles.
    """
    shown = cut_away(world) if cut else world.objects
    detail = _choose_detail(shown)
    floors = [floor.coloured_triangles() for floor in visible_floors(world)]
    corners = [floor.corners for floor in floors]
    colours = [floor.opaque_colours() for floor in floors]
    count = sum(map(len, corners))
    spans = {}
    for item in shown:
        triangles = asset_triangles(item.asset, detail)
        corners.append(to_world(item, triangles.corners))
        colours.append(triangles.opaque_colours())
        spans[item.id] = (count, len(triangles.corners))
        count += len(triangles.corners)
    rooms = [{"id": room.id, "outline": room.outline} for room in world.rooms]
    doors = [{"id": door.id, "outline": [door.centre]} for door in world.doors]
    contents = {
        "bounds": world.bounds,
        "triangles": count,
        "objects": [_describe_object(item, spans.get(item.id, (0, 0))) for item in world.objects],
        "places": [*rooms, *doors],
        "light": _describe_light(world),
    }
    header = json.dumps(contents).encode()
    header += b" " * (-len(header) % 4)
    corner_bytes = np.concatenate(corners).astype("<f4").tobytes()
    return b"".join([struct.pack("<I", len(header)), header, corner_bytes, np.concatenate(colours).tobytes()])


def _choose_detail(objects: Sequence[SceneObject]) -> int:
    for detail in range(_COARSEST_DETAIL):
        if sum(len(asset_triangles(item.asset, detail).corners) for item in objects) <= _MAX_TRIANGLES:
            return detail
    return _COARSEST_DETAIL


def _describe_object(item: SceneObject, span: tuple[int, int]) -> dict[str, Any]:
    return {
        "id": item.id,
        "category": item.category,
        "line": item.line,
        "at": item.position,
        "yaw": item.yaw,
        "size": [round(side, 3) for side in item.asset.size],
        "triangles": span,
    }


def _describe_light(world: World) -> dict[str, Any]:
    """The daylight. The view has no lamps, so a dark hour keeps its colours and is brightened."""
    light = daylight_at(world.ambience.hour, world.ambience.fog / 2, _MIN_SUN_ELEVATION)
    # An exponent below 1 makes up only a part of the difference from noon.
    gain = (sum(daylight_at(12).above) / sum(light.above)) ** 0.6
    colours = {"sun": light.sun, "above": light.above, "below": light.below}
    return {"to_sun": light.to_sun} | {name: [gain * each for each in rgb] for name, rgb in colours.items()}


def navigation_overlays(world: World) -> dict[str, Any]:
    """The free space of the body's centre as flat triangle vertices (x, y), and the episodes with shortest paths.

    Free space in which no episode starts is `cut_off`. With no episodes, all but the largest piece is.
    """
    geometry = WorldGeometry(world)
    regions = geometry.space.regions
    starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes])
    free = []
    cut_off = []
    for region in regions:
        is_entered = region.intersects(starts) if world.episodes else region is regions[0]
        if is_entered:
            free.append(region)
        else:
            cut_off.append(region)
    return {
        "episodes": [_describe_episode(geometry, episode) for episode in world.episodes[:_MAX_EPISODES]],
        "free": _flat_corners(free),
        "cut_off": _flat_corners(cut_off),
    }


def _flat_corners(regions: Sequence[shapely.Geometry]) -> list[float]:
    return list(triangulate(shapely.MultiPolygon(regions)).round(3).ravel().tolist())


def _describe_episode(geometry: WorldGeometry, episode: Episode) -> dict[str, Any]:
    route = []
    if episode.length is not None and math.isfinite(episode.length):
        route = ShortestPaths(geometry.nav_data, episode.goal).path(*episode.start[:2]).round(3).tolist()
    return {"start": episode.start, "goal": episode.goal, "route": route}
