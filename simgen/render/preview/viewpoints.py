"""Choosing where to stand for eye-level views: many free poses are scored on a thumbnail, and the best are kept."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Ints
from simgen.render.preview.pipeline import build_view_scene
from simgen.render.preview.projection import PreviewCamera
from simgen.render.preview.raster import NOTHING, rasterise
from simgen.render.preview.scene import NO_OWNER, PreviewScene
from simgen.render.preview.views import EYE_HEIGHT, eye_level, eye_level_camera
from simgen.world.assets import Vec3
from simgen.world.ground import area_of
from simgen.world.materials import MATERIAL_IDS
from simgen.world.outlines import silhouette
from simgen.world.world import World

_SAMPLES_PER_AREA = 600
_MIN_PLACES_PER_ROOM, _MAX_PLACES = 10, 40
_CLEARANCE = 0.25
_THUMBNAIL = (64, 48)


class _Candidate(NamedTuple):
    score: float
    pose: Vec3
    room: int | None


def choose_viewpoints(world: World, count: int) -> list[Vec3]:
    """Poses (x, y, yaw), the best first. Later poses are in other rooms or far from earlier ones, if possible."""
    x0, y0, x1, y1 = world.bounds
    middle = ((x0 + x1) / 2, (y0 + y1) / 2, 90.0)
    scene = build_view_scene(eye_level(world, middle, *_THUMBNAIL))
    categories = np.unique([item.category for item in world.objects], return_inverse=True)[1].astype(np.int64)
    categories[[item.is_wall for item in world.objects]] = -1
    candidates = []
    for pose, room in _sample_poses(world) or [(middle, None)]:
        indoors = room is not None
        score = _score_view(scene, eye_level_camera(pose, *_THUMBNAIL, indoors), categories, indoors)
        if room is not None:
            # Favour large rooms. An office's kitchen has more kinds of object than its open floor, but is less typical.
            score *= (area_of(world.rooms[room]).area / 20) ** 0.15
        candidates.append(_Candidate(score, pose, room))
    far_apart = 0.3 * math.hypot(x1 - x0, y1 - y0)
    chosen: list[_Candidate] = []

    def discounted_score(candidate: _Candidate) -> float:
        return candidate.score * math.prod(_novelty(candidate, other, far_apart) for other in chosen)

    while len(chosen) < count:
        chosen.append(max(candidates, key=discounted_score))
    return [candidate.pose for candidate in chosen]


def _novelty(new: _Candidate, old: _Candidate, far_apart: float) -> float:
    """How much two views differ: from about 0 for the same view to 1 for a view in another room."""
    if new.room != old.room:
        return 1.0
    yaw_difference = abs((new.pose[2] - old.pose[2] + 180) % 360 - 180) / 180
    difference = min(1.0, math.dist(new.pose[:2], old.pose[:2]) / far_apart + yaw_difference / 2)
    return 0.01 + difference * (1 if new.room is None else 0.3)


def _sample_poses(world: World) -> list[tuple[Vec3, int | None]]:
    """Free poses with their rooms. Each faces the middle of its room or of the open ground, or a little aside."""
    rng = np.random.default_rng(0)
    rings = [ring for item in world.objects for ring in silhouette(item, 0.1, EYE_HEIGHT + 0.3)]
    obstacles = shapely.STRtree([shapely.polygons(ring) for ring in rings])
    areas: dict[int | None, shapely.Geometry] = dict(enumerate(map(area_of, world.rooms)))
    areas[None] = shapely.box(*world.bounds).difference(shapely.union_all(list(areas.values())))
    poses = []
    for room, area in areas.items():
        if area.area < 1:
            continue
        places = rng.uniform(area.bounds[:2], area.bounds[2:], (_SAMPLES_PER_AREA, 2)).round(2)
        places = places[shapely.contains_xy(area, places)]
        places = np.delete(places, obstacles.query(shapely.points(places), "dwithin", _CLEARANCE)[0], axis=0)
        middle = shapely.get_coordinates(area.centroid)[0]
        wanted = _MAX_PLACES if room is None else min(_MAX_PLACES, _MIN_PLACES_PER_ROOM + int(area.area / 10))
        if room is not None and area.area < 60 and len(places):
            # A small room shows best from its edge.
            distances = np.linalg.norm(places - middle, axis=1)
            places = places[distances >= np.median(distances)]
        for x, y in places[:wanted].tolist():
            inward = math.degrees(math.atan2(middle[1] - y, middle[0] - x))
            # Streets and aisles run along the axes, and look best from nearly along them.
            yaws = (inward - 20, inward, inward + 20, 90 * round(inward / 90) + rng.choice((-12, 12)))
            poses += [((x, y, float(round(yaw) % 360)), room) for yaw in yaws]
    return poses


def _score_view(scene: PreviewScene, camera: PreviewCamera, categories: Ints, indoors: bool) -> float:
    """A score that is high for many categories, each large enough to make out, with depth and nothing in the way.

    `categories` has a number for each object, and -1 for a wall.
    """
    buffer = rasterise(scene, np.arange(len(scene.owners)), camera)
    hit = buffer.ids != NOTHING
    instances = scene.instance_of[buffer.ids[hit]]
    owners = scene.owners[instances]
    is_object = owners != NO_OWNER
    depths = 1 / buffer.nearness[hit][is_object]
    coverage = np.bincount(owners[is_object], minlength=len(categories)) / hit.size
    is_furniture = categories >= 0
    variety = np.sqrt(np.bincount(categories[is_furniture], np.minimum(coverage[is_furniture], 0.08))).sum()
    if indoors:
        window_coverage = np.count_nonzero(scene.materials[instances] == MATERIAL_IDS["glass"]) / hit.size
        variety += 2 * math.sqrt(min(window_coverage, 0.06))
    else:
        ground_coverage = np.bincount(scene.materials[instances[~is_object]]) / hit.size
        variety += np.sqrt(np.minimum(ground_coverage, 0.1)).sum()
    obstruction = np.clip(1 - depths / (1.7 if indoors else 5.0), 0, 1).sum() / hit.size
    # A post straight ahead covers few pixels, but it cuts the picture in two.
    ahead = buffer.nearness[camera.height // 3 : camera.height // 2, camera.width // 4 : -camera.width // 4]
    obstruction += 0.1 * max(0.0, 1 - 1 / max(ahead.max(), 1e-3) / (2.0 if indoors else 7.0))
    depth = np.log1p(np.minimum(depths, 30)).mean() if len(depths) else 0.1
    crowding = max(0.0, coverage.max(initial=0) - 0.25)
    return float((0.2 + variety + 0.15 * np.sqrt(coverage).sum()) * depth * math.exp(-7 * obstruction - 2 * crowding))
