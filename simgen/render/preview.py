"""A world's preview: a cut-away overview from above and to one side."""

import io
import math

import numpy as np
import shapely
from PIL import Image, ImageColor

from simgen.errors import require_whole
from simgen.kernel import Floats
from simgen.render.raster import draw_triangles
from simgen.world.assets import Part
from simgen.world.shapes import to_world
from simgen.world.surfaces import triangles
from simgen.world.world import SceneObject, World

GROUND_COLOUR = "#cfd3c6"

_WALL_CUT = 1.0
_SAMPLES = 2
_BACKGROUND, _WALL_TOP = (250, 250, 248), "#57534e"
_FLOORS = {"kitchen": "#d9d6cd", "bathroom": "#c5d8dc", "bedroom": "#d8c8b2", "hall": "#cdbfa9", "study": "#c3c8cf"}
_SUN = np.array([-0.45, -0.3, 0.84])
_AZIMUTH, _ELEVATION = math.radians(22), math.radians(56)
_RIGHT = np.array([math.cos(_AZIMUTH), math.sin(_AZIMUTH), 0.0])
_TO_EYE = np.array([_RIGHT[1] * math.cos(_ELEVATION), -_RIGHT[0] * math.cos(_ELEVATION), math.sin(_ELEVATION)])
_VIEW = np.column_stack([_RIGHT, -np.cross(_TO_EYE, _RIGHT), -_TO_EYE])


def floor_colour(room_kind: str) -> str:
    return _FLOORS.get(room_kind, "#dcc7a4")


def render_preview(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """The whole world in one picture. Walls are cut off at 1 m, so that the rooms can be seen into."""
    require_whole("width", width, 8)
    require_whole("height", height, 8)
    floors, floor_colours = _floors(world)
    solids, colours = _solids(world)
    view = np.concatenate([floors, solids]).reshape(-1, 3) @ _VIEW
    low, high = view.min(axis=0), view.max(axis=0)
    size = np.array([width, height]) * _SAMPLES
    scale = 0.95 * (size / (high - low)[:2]).min()
    offset = np.append(size / 2, 0) - scale * (low + high) / 2
    depth = np.empty((size[1], size[0]))

    def draw(faces: Floats, tints: Floats, onto: np.ndarray) -> None:
        depth.fill(np.inf)
        draw_triangles(faces @ _VIEW * scale + offset, tints.astype(np.uint8), onto, depth)

    image = np.array(Image.new("RGB", tuple(size), _BACKGROUND))
    draw(floors, floor_colours, image)
    on_floor = np.isfinite(depth)
    normals = np.cross(solids[:, 1] - solids[:, 0], solids[:, 2] - solids[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    sunlit, seen = normals @ _SUN, normals @ _TO_EYE > 0
    shadows = solids[sunlit > 0] - solids[sunlit > 0][..., 2:] * (_SUN / _SUN[2])
    shaded = np.array(Image.fromarray(image).point(lambda level: level * 0.84))
    draw(shadows, np.zeros((len(shadows), 3)), np.empty_like(image))
    np.copyto(image, shaded, where=(on_floor & np.isfinite(depth))[..., None])
    light = 0.74 + 0.26 * sunlit / _SUN[2]
    draw(solids[seen], np.clip(colours * light[:, None], 0, 255)[seen], image)
    return Image.fromarray(image).reduce(_SAMPLES)


def preview_png(world: World) -> bytes:
    buffer = io.BytesIO()
    render_preview(world).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _floors(world: World) -> tuple[Floats, Floats]:
    areas = [(shapely.box(*world.bounds), GROUND_COLOUR, -0.002)]
    areas += [(shapely.Polygon(room.outline), floor_colour(room.kind), 0.0) for room in world.rooms]
    faces, colours = [], []
    for area, colour, z in areas:
        for face in shapely.get_parts(shapely.constrained_delaunay_triangles(area)):
            faces.append([(x, y, z) for x, y in face.exterior.coords[:3]])
            colours.append(ImageColor.getrgb(colour))
    return np.array(faces), np.array(colours, dtype=np.float64)


def _solids(world: World) -> tuple[Floats, Floats]:
    faces, colours = [np.empty((0, 3, 3))], [np.empty((0, 3))]
    for item in world.objects:
        parts = _cut_away(item) if item.is_wall else item.asset.parts
        surfaces = [triangles(part) for part in parts]
        if surfaces:
            faces.append(to_world(item, np.concatenate(surfaces)))
            tints = [ImageColor.getrgb(part.colour) for part in parts]
            colours.append(np.repeat(tints, [len(surface) for surface in surfaces], axis=0))
    return np.concatenate(faces), np.concatenate(colours)


def _cut_away(wall: SceneObject) -> tuple[Part, ...]:
    """What a wall has below the cut, with a dark top that shows the floor plan."""
    parts = []
    for part in wall.asset.parts:
        if (top := min(part.top, _WALL_CUT - wall.position[2])) > part.bottom:
            (x, y, _), (length, thickness, _) = part.centre, part.size
            parts.append(
                Part("box", (length, thickness, top - part.bottom), (x, y, (top + part.bottom) / 2), part.colour)
            )
            parts.append(Part("box", (length, thickness, 0.004), (x, y, top), _WALL_TOP))
    return tuple(parts)
