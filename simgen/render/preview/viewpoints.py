"""Choosing where to stand for eye-level views: many free places are tried with a tiny picture, and the best kept."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints
from simgen.render.preview.patterns import GLASS
from simgen.render.preview.pipeline import stage_for
from simgen.render.preview.projection import PreviewCamera
from simgen.render.preview.raster import NOTHING, rasterise
from simgen.render.preview.scene import FLAT, PreviewScene
from simgen.render.preview.views import EYE_HEIGHT, eye_level
from simgen.world.assets import Vec3
from simgen.world.ground import area_of
from simgen.world.outlines import silhouette
from simgen.world.world import World

_PLACES, _PLACES_PER_ROOM, _DRAWS = 40, 10, 600
_ELBOW_ROOM = 0.25
_THUMBNAIL = (64, 48)


class _Candidate(NamedTuple):
    score: float
    pose: Vec3
    room: int | None


def room_at(world: World, x: float, y: float) -> int | None:
    return next((n for n, room in enumerate(world.rooms) if shapely.intersects_xy(area_of(room), x, y)), None)


def choose_viewpoints(world: World, count: int) -> list[Vec3]:
    """Poses (x, y, yaw), the best first. Later ones are in other rooms or well away, as long as there are any."""
    x0, y0, x1, y1 = world.bounds
    middle = ((x0 + x1) / 2, (y0 + y1) / 2, 90.0)
    stage = stage_for(eye_level(world, middle, *_THUMBNAIL, indoors=False))
    kinds = np.unique([item.category for item in world.objects], return_inverse=True)[1].astype(np.int64)
    kinds[[item.is_wall for item in world.objects]] = -1
    candidates = []
    for pose, room in _poses(world) or [(middle, None)]:
        camera = eye_level(world, pose, *_THUMBNAIL, indoors=room is not None).camera
        # An office's kitchen has more kinds of thing than its open floor, but says less about it.
        weight = 1.0 if room is None else (area_of(world.rooms[room]).area / 20) ** 0.15
        candidates.append(_Candidate(weight * _interest(stage, camera, kinds, room is not None), pose, room))
    apart, chosen = 0.3 * math.hypot(x1 - x0, y1 - y0), list[_Candidate]()
    while len(chosen) < count:
        chosen.append(max(candidates, key=lambda new: new.score * math.prod(_novelty(new, o, apart) for o in chosen)))
    return [candidate.pose for candidate in chosen]


def _novelty(new: _Candidate, old: _Candidate, apart: float) -> float:
    if new.room != old.room:
        return 1.0
    turned = abs((new.pose[2] - old.pose[2] + 180) % 360 - 180) / 180
    return 0.01 + min(1.0, math.dist(new.pose[:2], old.pose[:2]) / apart + turned / 2) * (
        1 if new.room is None else 0.3
    )


def _poses(world: World) -> list[tuple[Vec3, int | None]]:
    """Free places in each room and in the open, each facing the middle of its area and a little to either side."""
    rng = np.random.default_rng(0)
    rings = [ring for item in world.objects for ring in silhouette(item, 0.1, EYE_HEIGHT + 0.3)]
    obstacles = shapely.STRtree([shapely.polygons(ring) for ring in rings])
    areas: dict[int | None, shapely.Geometry] = dict(enumerate(map(area_of, world.rooms)))
    areas[None] = shapely.box(*world.bounds).difference(shapely.union_all(list(areas.values())))
    poses = []
    for room, area in areas.items():
        if area.area < 1:
            continue
        places = rng.uniform(area.bounds[:2], area.bounds[2:], (_DRAWS, 2)).round(2)
        places = places[shapely.contains_xy(area, places)]
        places = np.delete(places, obstacles.query(shapely.points(places), "dwithin", _ELBOW_ROOM)[0], axis=0)
        middle = shapely.get_coordinates(area.centroid)[0]
        wanted = _PLACES if room is None else min(_PLACES, _PLACES_PER_ROOM + int(area.area / 10))
        if room is not None and area.area < 60:
            # A small room shows best from its edge.
            places = places[np.linalg.norm(places - middle, axis=1) >= _median_distance(places, middle)]
        for x, y in places[:wanted].tolist():
            inward = math.degrees(math.atan2(middle[1] - y, middle[0] - x))
            # Streets and aisles run along the axes, and look best from nearly along them.
            yaws = (inward - 20, inward, inward + 20, 90 * round(inward / 90) + rng.choice((-12, 12)))
            poses += [((x, y, float(round(yaw) % 360)), room) for yaw in yaws]
    return poses


def _median_distance(places: Floats, middle: Floats) -> float:
    return float(np.median(np.linalg.norm(places - middle, axis=1))) if len(places) else 0.0


def _interest(stage: PreviewScene, camera: PreviewCamera, kinds: Ints, indoors: bool) -> float:
    """High for many kinds of thing, each large enough to make out, with depth and windows, and nothing in the way."""
    seen = rasterise(stage, np.arange(len(stage.owners)), camera)
    hit = seen.ids != NOTHING
    pieces = stage.piece_of[seen.ids[hit]]
    owners, windows = stage.owners[pieces], np.count_nonzero(stage.materials[pieces] == GLASS) / hit.size
    depths, solid = 1 / seen.nearness[hit], owners != FLAT
    shares = np.bincount(owners[solid], minlength=len(kinds)) / hit.size
    things = kinds >= 0
    variety = np.sqrt(np.bincount(kinds[things], np.minimum(shares[things], 0.08))).sum()
    if indoors:
        variety += 2 * math.sqrt(min(windows, 0.06))
    else:
        underfoot = np.bincount(stage.materials[pieces[~solid]]) / hit.size
        variety += np.sqrt(np.minimum(underfoot, 0.1)).sum()
    in_the_way = np.clip(1 - depths[solid] / (1.7 if indoors else 5.0), 0, 1).sum() / hit.size
    # A post straight ahead covers few pixels, but it cuts the picture in two.
    ahead = seen.nearness[camera.height // 3 : camera.height // 2, camera.width // 4 : -camera.width // 4]
    in_the_way += 0.1 * max(0.0, 1 - 1 / max(ahead.max(), 1e-3) / (2.0 if indoors else 7.0))
    depth = np.log1p(np.minimum(depths[solid], 30)).mean() if solid.any() else 0.1
    crowding = max(0.0, shares.max(initial=0) - 0.25)
    return float((0.2 + variety + 0.15 * np.sqrt(shares).sum()) * depth * math.exp(-7 * in_the_way - 2 * crowding))
