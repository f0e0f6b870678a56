"""Pictures of one world: the functions that users call.

A picture of one asset by itself.
"""

import math
from collections.abc import Iterable, Sequence

from PIL import Image

from simgen.core.errors import InputError, require_whole
from simgen.render.findings_map import draw_findings
from simgen.render.images import encode_image, image_grid
from simgen.render.preview import views
from simgen.render.preview.pipeline import render_view
from simgen.render.preview.viewpoints import choose_viewpoints, room_at
from simgen.render.preview.views import portrait
from simgen.world.assets import Asset, Vec3
from simgen.world.findings import Finding
from simgen.world.materials import Ambience, Finish
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

LARGEST = 4096


def render_preview(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """The whole world from above and to one side. Walls that would hide a room are cut off at 1 m."""
    samples = samples_per_pixel(width, height)
    return render_view(views.overview(world, int(width), int(height)), samples)


def render_top(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """The whole world from straight above and to scale, with north at the top."""
    samples = samples_per_pixel(width, height)
    return render_view(views.top_view(world, int(width), int(height)), samples)


def render_eye_level(
    world: World, width: int = 640, height: int = 480, *, pose: Sequence[float] | None = None
) -> Image.Image:
    """What someone sees who stands at `pose`, which is (x, y, yaw in degrees). By default it is the best viewpoint."""
    samples = samples_per_pixel(width, height)
    x, y, yaw = viewpoints(world, 1)[0] if pose is None else _checked(world, pose)
    indoors = room_at(world, x, y) is not None
    return render_view(views.eye_level(world, (x, y, yaw), int(width), int(height), indoors), samples)


def render_findings(
    world: World, width: int = 640, height: int = 480, *, findings: Iterable[Finding] | None = None
) -> Image.Image:
    """The top view with a numbered mark for each finding, by default the world's own. A legend adds to the height."""
    samples = samples_per_pixel(width, height)
    shown = world.report.findings if findings is None else tuple(findings)
    return draw_findings(world, shown, int(width), int(height), samples)


def render_tour(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """Six labelled pictures, each of this size: the overview, the top view and four at eye level."""
    return image_grid(tour_views(world, width, height), 3)


def tour_views(world: World, width: int, height: int) -> list[tuple[str, Image.Image]]:
    pictures = [("overview", render_preview(world, width, height)), ("top", render_top(world, width, height))]
    for x, y, yaw in viewpoints(world, 4):
        room = room_at(world, x, y)
        label = f"{'outside' if room is None else world.rooms[room].id}, at {x:g},{y:g},{yaw:g}"
        pictures.append((label, render_eye_level(world, width, height, pose=(x, y, yaw))))
    return pictures


def viewpoints(world: World, count: int = 4) -> list[Vec3]:
    """Poses (x, y, yaw) in free space from which there is much to see, the best first."""
    require_whole("count", count, 1)
    return choose_viewpoints(world, count)


def preview_png(world: World) -> bytes:
    return encode_image(render_preview(world), ".png")


def samples_per_pixel(width: int, height: int) -> int:
    """How many samples each pixel gets. Refuses a size that cannot be drawn."""
    require_whole("width", width, 8)
    require_whole("height", height, 8)
    if max(width, height) > LARGEST:
        raise InputError(f"A picture can be at most {LARGEST} pixels each way, not {width} by {height}.")
    # A stored preview must be quick, and a huge picture must fit in memory.
    return 8 if 640 * 480 < width * height <= 1920 * 1440 else 4


def _checked(world: World, pose: Sequence[float]) -> Vec3:
    try:
        x, y, yaw = map(float, pose)
    except (TypeError, ValueError):
        raise InputError(f"A pose is (x, y, yaw in degrees), such as (2, 3, 90), not {pose!r}.") from None
    x0, y0, x1, y1 = world.bounds
    if not (x0 <= x <= x1 and y0 <= y <= y1 and math.isfinite(yaw)):
        raise InputError(
            f"The pose ({x:g}, {y:g}, {yaw:g}) is not in the world. Give x from {x0:g} to {x1:g}, "
            f"y from {y0:g} to {y1:g}, and a yaw in degrees."
        )
    return x, y, yaw


_STAND = Ambience(ground=Finish("plain", "#e9e7e2"))


def render_asset(asset: Asset, width: int = 240, height: int = 180) -> Image.Image:
    reach = 30 * max(asset.size)
    item = SceneObject("asset", "asset", asset, (0.0, 0.0, 0.0))
    world = World((-reach, -reach, reach, reach), (item,), ProgramOrigin("", 0), ambience=_STAND)
    return render_view(portrait(world, width, height), 4)
