"""The views of a world in Blender. They have the cameras, the cut-away walls and the light of simgen's previews."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from simgen.formats.blender_things import BlenderObject, Cast, overhead, underfoot
from simgen.render import shots
from simgen.render.camera import PreviewCamera
from simgen.render.daylight import Light, light_at
from simgen.render.picture import PreviewView
from simgen.render.viewpoints import choose_viewpoints, room_at
from simgen.world.assets import Vec3
from simgen.world.world import World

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
