"""From a view to pixels: rasterise, find the shadows and the occlusion, then shade a band of rows at a time.

Only the sun and the moon cast shadows, and glass casts none. Where panes overlap, only the nearest is drawn.
Glossy surfaces reflect the sky and the sun, but no objects.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from simgen.core.kernel import Floats, Ints
from simgen.render.geometry import FlatSurface, ceiling_surfaces, floor_surfaces, indoor_area, roof_surfaces
from simgen.render.lighting import Daylight, daylight_at
from simgen.render.preview import fragments, shading
from simgen.render.preview.projection import pixel_size
from simgen.render.preview.raster import rasterise
from simgen.render.preview.scene import NO_OWNER, PreviewScene, build_preview_scene
from simgen.render.preview.shadows import DepthMap, ambient_visibility, apply_shadow_map, render_depth_map
from simgen.render.preview.views import PreviewView
from simgen.render.vectors import as_vec3
from simgen.world.materials import MATERIAL_IDS

_PIXELS_PER_BAND = 4096
_MAX_SHADOW_MAP = 3072
# In degrees. From above, a lower sun would leave the rooms in the shadows of their own walls.
_MIN_SUN_OVER_ROOMS, _MIN_SUN_OUTDOORS = 52.0, 27.0
# The half size in metres of the box in front of an eye-level camera that gets finer shadow and height maps.
_DETAIL_HALF_SIZE = (16.0, 16.0, 6.5)
_CLEAR_AIR_DENSITY = 0.0016
_ROOM_LIGHT_BY_DAY = np.array([1.0, 0.98, 0.95])
_ROOM_LIGHT_BY_NIGHT = np.array([1.0, 0.9, 0.75])


def build_view_scene(view: PreviewView, roofs: Sequence[FlatSurface] = ()) -> PreviewScene:
    """The scene of a view's objects, floors and ceilings. The `roofs` are its first instances."""
    surfaces = [*roofs, *floor_surfaces(view.world, endless=view.inside)]
    if view.inside:
        surfaces += ceiling_surfaces(view.world)
    return build_preview_scene(view.objects, surfaces, view.camera)


def render_view(view: PreviewView, samples: int) -> Image.Image:
    """Draw a view with 1, 4 or 8 `samples` per pixel."""
    world, camera = view.world, view.camera
    roofs = roof_surfaces(world) if view.inside else []
    scene = build_view_scene(view, roofs)
    is_roof = np.arange(len(scene.owners)) < len(roofs)
    is_glass = scene.materials == MATERIAL_IDS["glass"]
    is_occluder = ~is_glass & (scene.owners != NO_OWNER)
    layers = [rasterise(scene, np.flatnonzero(~is_glass & ~is_roof), camera, samples)]
    if is_glass.any():
        layers.append(rasterise(scene, np.flatnonzero(is_glass), camera, samples, in_front_of=layers[0]))

    light = _daylight(view)
    box = _bounding_box(view)
    high_quality = samples >= 8 or view.inside
    shadow_maps = _shadow_maps(view, scene, np.flatnonzero(is_occluder | is_roof), light, box, high_quality)
    map_size = min(max(camera.width, 512), 1536)
    heights = render_depth_map((0.0, 0.0, 1.0), scene, np.flatnonzero(is_occluder), _detail_box(view, box), map_size)
    radius = _occlusion_radius(view, box)
    visibility = ambient_visibility(scene, layers[0], camera, heights, radius, taps=8 if high_quality else 3)
    light_maps = shading.build_light_maps(world, scene, light.lamps)
    atmosphere = _atmosphere(view, light, box)

    image = shading.gradient_background(light, camera)
    if view.inside:
        shading.draw_sky(light, camera, float(world.ambience.fog), image)
    rows = max(1, _PIXELS_PER_BAND // camera.width)
    band = fragments.allocate_fragments(rows * camera.width * samples)
    for layer, top in itertools.product(layers, range(0, camera.height, rows)):
        count = fragments.gather_fragments(layer, camera, top, min(top + rows, camera.height), band)
        if not count:
            continue
        fragments.interpolate_attributes(scene, camera, count, band)
        fragments.apply_materials(scene, camera, light.lamps, count, band)
        band.sunlight[:count] = 1.0
        for shadow_map in shadow_maps:
            apply_shadow_map(shadow_map, count, band)
        shading.shade_fragments(camera, light, atmosphere, light_maps, visibility, count, band)
        shading.blend_fragments(count, band, image)
    image += 0.5
    return Image.fromarray(image.astype(np.uint8))


def fog_profile(view: PreviewView, middle: Sequence[float] | Floats) -> tuple[float, float]:
    """The distance from the eye at which fog begins, and its density per metre. `middle` is the world's centre."""
    fog = view.world.ambience.fog
    if view.inside:
        return 0.0, 0.04 * fog**1.7
    # From outside, fog is measured across the world and not from the eye, or a large world would be lost in it.
    span = math.dist(view.world.bounds[:2], view.world.bounds[2:])
    start = math.dist(view.camera.eye, middle) - 0.2 * span
    return start, 0.55 * fog / span if view.camera.perspective else 0.0


def _daylight(view: PreviewView) -> Daylight:
    ambience = view.world.ambience
    if view.inside:
        return daylight_at(ambience.hour, ambience.fog)
    x0, y0, x1, y1 = view.world.bounds
    has_rooms = indoor_area(view.world).area > 0.25 * (x1 - x0) * (y1 - y0)
    return daylight_at(ambience.hour, ambience.fog / 2, _MIN_SUN_OVER_ROOMS if has_rooms else _MIN_SUN_OUTDOORS)


def _atmosphere(view: PreviewView, light: Daylight, box: Floats) -> shading.Atmosphere:
    start, density = fog_profile(view, box.mean(axis=0))
    room = _ROOM_LIGHT_BY_DAY + (_ROOM_LIGHT_BY_NIGHT - _ROOM_LIGHT_BY_DAY) * light.lamps
    if view.inside:
        return shading.Atmosphere(start, _CLEAR_AIR_DENSITY + density, as_vec3(0.92 * room), light.sun)
    return shading.Atmosphere(start, density, as_vec3(0.66 * room), as_vec3(room * (0.52, 0.48, 0.42)))


def _occlusion_radius(view: PreviewView, box: Floats) -> float:
    """The radius of ambient occlusion in metres: greater in a larger world, so that it still shows."""
    if view.inside:
        return 0.55
    picture_width = pixel_size(view.camera, as_vec3(box.mean(axis=0))) * view.camera.width
    return max(0.4, picture_width / 55)


def _bounding_box(view: PreviewView) -> Floats:
    """The lower and upper corners of a box that holds the world."""
    top = max((item.position[2] + item.asset.size[2] for item in view.objects), default=0.0)
    # From inside, shadows are seen to fall beyond the world's edge too.
    margin = 0.5 + 3 * top if view.inside else 0.5
    x0, y0, x1, y1 = view.world.bounds
    return np.array([(x0 - margin, y0 - margin, 0.0), (x1 + margin, y1 + margin, top)])


def _detail_box(view: PreviewView, box: Floats) -> Floats:
    """The part of a box that is near enough to the camera to need fine detail."""
    if not view.inside:
        return box
    centre = np.add(view.camera.eye, np.multiply(view.camera.forward, 0.7 * _DETAIL_HALF_SIZE[0]))
    return np.asarray(np.clip(box, centre - _DETAIL_HALF_SIZE, centre + _DETAIL_HALF_SIZE))


def _shadow_maps(
    view: PreviewView, scene: PreviewScene, casters: Ints, light: Daylight, box: Floats, high_quality: bool
) -> list[DepthMap]:
    """A shadow map of the whole world and, for an eye-level view, a finer cascade near the camera."""
    size = round((3 if high_quality else 1.5) * max(view.camera.width, view.camera.height))
    size = min(max(size, 256), _MAX_SHADOW_MAP)
    boxes = [box, _detail_box(view, box)] if view.inside else [box]
    return [render_depth_map(light.to_sun, scene, casters, each, size) for each in boxes]
