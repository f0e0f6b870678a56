"""A world as the page's 3D view takes it."""

import json
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from simgen.formats.blender_scene import underfoot
from simgen.nav.nav_data import ShortestPaths, WorldGeometry
from simgen.render.geometry import triangulate
from simgen.render.lighting import light_at
from simgen.render.preview.views import cut_away
from simgen.world.navigation import Episode
from simgen.world.outlines import to_world
from simgen.world.surfaces import asset_triangles
from simgen.world.world import SceneObject, World

# A world with more triangles than this is sent in less detail.
_TRIANGLES, _COARSEST = 120_000, 2
_MOST_EPISODES = 100
_LIGHTS, _LOWEST_SUN = ("sun", "above", "below"), 50.0


def encode_scenery(world: World, cut: bool) -> bytes:
    """The length of a JSON head as a little-endian uint32, that head, then for each triangle nine float32 and after
    all those its three bytes of colour. The head says which triangles are each object's.

    With `cut`, walls are lowered to show the rooms. An object that hung on them has its box, and no triangles.
    """
    shown = cut_away(world, None) if cut else world.objects
    floors = [thing.surface.skin for thing in underfoot(world) if thing.name != "horizon"]
    corners, colours = [each.corners for each in floors], [each.colours for each in floors]
    first, spans, detail = sum(map(len, colours)), dict[str, tuple[int, int]](), _detail(shown)
    for item in shown:
        look = asset_triangles(item.asset, detail)
        corners.append(to_world(item, look.corners))
        colours.append(look.colours)
        spans[item.id], first = (first, len(look.colours)), first + len(look.colours)
    objects = [_described(item) | {"triangles": spans.get(item.id, (0, 0))} for item in world.objects]
    places = [{"id": room.id, "outline": room.outline} for room in world.rooms]
    places += [{"id": door.id, "outline": [door.centre]} for door in world.doors]
    facts = {"bounds": world.bounds, "triangles": first, "objects": objects, "places": places, "light": _light(world)}
    head = json.dumps(facts).encode()
    head += b" " * (-len(head) % 4)
    arrays = np.concatenate(corners).astype("<f4"), np.concatenate(colours).astype(np.uint8)
    return b"".join([struct.pack("<I", len(head)), head, *(array.tobytes() for array in arrays)])


def _light(world: World) -> dict[str, Any]:
    """The view has no lamps, so a dark hour has its own colours and is brightened."""
    light = light_at(world.ambience.hour, world.ambience.fog / 2, _LOWEST_SUN)
    gain = (sum(light_at(12).above) / sum(light.above)) ** 0.6
    return {"to_sun": light.to_sun} | {name: [gain * each for each in getattr(light, name)] for name in _LIGHTS}


def _detail(objects: Sequence[SceneObject]) -> int:
    fitting = (
        n
        for n in range(_COARSEST)
        if sum(len(asset_triangles(each.asset, n).colours) for each in objects) <= _TRIANGLES
    )
    return next(fitting, _COARSEST)


def _described(item: SceneObject) -> dict[str, Any]:
    box = {"at": item.position, "yaw": item.yaw, "size": [round(side, 3) for side in item.asset.size]}
    return {"id": item.id, "category": item.category, "line": item.line, **box}


def navigation_overlays(world: World) -> dict[str, Any]:
    """Where the body's centre can be, as x and y of triangles' corners, and the episodes with their shortest ways.

    Free space in which no episode starts is `cut_off`. With no episodes, all but the largest piece is.
    """
    regions = (survey := WorldGeometry(world)).space.regions
    starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes])
    entered = [region.intersects(starts) if world.episodes else region is regions[0] for region in regions]
    found: dict[str, Any] = {"episodes": [_episode(survey, each) for each in world.episodes[:_MOST_EPISODES]]}
    for name, wanted in (("free", True), ("cut_off", False)):
        area = shapely.MultiPolygon([each for each, kind in zip(regions, entered, strict=True) if kind == wanted])
        found[name] = triangulate(area).round(3).ravel().tolist()
    return found


def _episode(survey: WorldGeometry, episode: Episode) -> dict[str, Any]:
    has_route = episode.length is not None and math.isfinite(episode.length)
    route = ShortestPaths(survey.nav_data, episode.goal).path(*episode.start[:2]).round(3).tolist() if has_route else []
    return {"start": episode.start, "goal": episode.goal, "route": route}
