"""From a shot to pixels: rasterise, find the shadows and the occlusion, then shade a band of rows at a time."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from simgen.core.kernel import Floats, Ints
from simgen.render.geometry import FlatSurface, ceiling_surfaces, floor_surfaces, indoors, roofs
from simgen.render.lighting import Light, light_at
from simgen.render.preview import fragments, shading
from simgen.render.preview.patterns import GLASS
from simgen.render.preview.projection import PreviewCamera, pixel_size, triple
from simgen.render.preview.raster import rasterise
from simgen.render.preview.scene import FLAT, PreviewScene, build_preview_scene
from simgen.render.preview.shading import backdrop, draw_sky, lamps_of
from simgen.render.preview.shadows import DepthMap, cast_shadows, openness, seen_from
from simgen.world.world import SceneObject, World

_BAND = 4096
_LARGEST_SHADOW_MAP = 3072
# From above, a low sun would leave the rooms in the shadows of their own walls.
_SUN_OVER_ROOMS, _SUN_OVER_OTHERS = 52.0, 27.0
_NEAR = (16.0, 16.0, 6.5)
_ROOM_LIGHT_BY_DAY, _ROOM_LIGHT_BY_NIGHT = np.array([1.0, 0.98, 0.95]), np.array([1.0, 0.9, 0.75])


@dataclass(frozen=True)
class PreviewView:
    """A camera, and the `objects` to show it. One that is `inside` the world sees ceilings, the sky and a horizon."""

    world: World
    objects: tuple[SceneObject, ...]
    camera: PreviewCamera
    inside: bool = False


def stage_for(shot: PreviewView, hidden: Sequence[FlatSurface] = ()) -> PreviewScene:
    """The `hidden` sheets are the first pieces."""
    sheets = [
        *hidden,
        *floor_surfaces(shot.world, endless=shot.inside),
        *(ceiling_surfaces(shot.world) if shot.inside else ()),
    ]
    return build_preview_scene(shot.objects, sheets, shot.camera)


def render_view(shot: PreviewView, samples: int) -> Image.Image:
    """The picture, with 1, 4 or 8 `samples` to a pixel."""
    world, camera, light = shot.world, shot.camera, _light(shot)
    stage = stage_for(shot, hidden := roofs(world) if shot.inside else [])
    clear, roof = stage.materials == GLASS, np.arange(len(stage.owners)) < len(hidden)
    layers = [rasterise(stage, np.flatnonzero(~clear & ~roof), camera, samples)]
    if clear.any():
        layers.append(rasterise(stage, np.flatnonzero(clear), camera, samples, before=layers[0]))
    fine = samples >= 8 or shot.inside
    solid, box = ~clear & (stage.owners != FLAT), _box(shot)
    shadows = _shadows(shot, stage, np.flatnonzero(solid | roof), light, box, fine)
    heights = seen_from(
        (0.0, 0.0, 1.0), stage, np.flatnonzero(solid), _near(shot, box), min(max(camera.width, 512), 1536)
    )
    exposed = openness(stage, layers[0], camera, heights, _reach(shot, box), looks=8 if fine else 3)
    lamps, air = lamps_of(world, stage, light.lamps), _air(shot, light, box)

    image = backdrop(light, camera)
    if shot.inside:
        draw_sky(light, camera, float(world.ambience.fog), image)
    rows = max(1, _BAND // camera.width)
    found = fragments.room_for(rows * camera.width * samples)
    for seen, top in itertools.product(layers, range(0, camera.height, rows)):
        if count := fragments.gather(seen, camera, top, min(top + rows, camera.height), found):
            fragments.orient(stage, camera, count, found)
            fragments.paint(stage, camera, light.lamps, count, found)
            found.sun[:count] = 1.0
            for shadow in shadows:
                cast_shadows(shadow, count, found)
            shading.illuminate(camera, light, air, lamps, exposed, count, found)
            shading.blend(count, found, image)
    image += 0.5
    return Image.fromarray(image.astype(np.uint8))


def _span(world: World) -> float:
    return math.dist(world.bounds[:2], world.bounds[2:])


def _light(shot: PreviewView) -> Light:
    world, (x0, y0, x1, y1) = shot.world, shot.world.bounds
    roofed = indoors(world).area > 0.25 * (x1 - x0) * (y1 - y0)
    lowest = 0.0 if shot.inside else _SUN_OVER_ROOMS if roofed else _SUN_OVER_OTHERS
    return light_at(world.ambience.hour, world.ambience.fog * (1.0 if shot.inside else 0.5), lowest)


def _air(shot: PreviewView, light: Light, box: Floats) -> shading.Air:
    fog, camera = shot.world.ambience.fog, shot.camera
    room = _ROOM_LIGHT_BY_DAY + (_ROOM_LIGHT_BY_NIGHT - _ROOM_LIGHT_BY_DAY) * light.lamps
    if shot.inside:
        return shading.Air(0.0016 + 0.04 * fog**1.7, 0.0, triple(0.92 * room), light.sun)
    # From outside, fog is measured across the world and not from the eye, or a large world would be lost in it.
    span = _span(shot.world)
    start = math.dist(camera.eye, box.mean(axis=0)) - 0.2 * span
    density = 0.55 * fog / span if camera.perspective else 0.0
    return shading.Air(density, start, triple(0.66 * room), triple(room * (0.52, 0.48, 0.42)))


def _reach(shot: PreviewView, box: Floats) -> float:
    """How far ambient occlusion reaches, in metres: further in a larger world, so that it still shows."""
    across = pixel_size(shot.camera, triple(box.mean(axis=0))) * shot.camera.width
    return 0.55 if shot.inside else max(0.4, across / 55)


def _box(shot: PreviewView) -> Floats:
    """The least and the greatest corner of a box that holds the world."""
    top = max((item.position[2] + item.asset.size[2] for item in shot.objects), default=0.0)
    # From inside, shadows are seen to fall beyond the world's edge too.
    margin, (x0, y0, x1, y1) = 0.5 + 3 * top * shot.inside, shot.world.bounds
    return np.array([(x0 - margin, y0 - margin, 0.0), (x1 + margin, y1 + margin, top)])


def _near(shot: PreviewView, box: Floats) -> Floats:
    """As much of a box as needs fine detail."""
    ahead = np.add(shot.camera.eye, np.multiply(shot.camera.forward, 0.7 * _NEAR[0]))
    return np.asarray(np.clip(box, ahead - _NEAR, ahead + _NEAR)) if shot.inside else box


def _shadows(
    shot: PreviewView, stage: PreviewScene, pieces: Ints, light: Light, box: Floats, fine: bool
) -> list[DepthMap]:
    """A map of the whole world and, from inside it, a finer one of what is near."""
    size = round((3 if fine else 1.5) * max(shot.camera.width, shot.camera.height))
    boxes = [box, _near(shot, box)] if shot.inside else [box]
    return [seen_from(light.to_sun, stage, pieces, each, min(max(size, 256), _LARGEST_SHADOW_MAP)) for each in boxes]
