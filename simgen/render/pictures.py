"""Pictures of one world or asset: the functions that users call."""

import math
from collections.abc import Iterable, Sequence

from PIL import Image

from simgen.core.errors import InputError, require_whole
from simgen.render.findings_map import draw_findings
from simgen.render.images import encode_image, image_grid
from simgen.render.preview import views
from simgen.render.preview.pipeline import render_view
from simgen.render.preview.viewpoints import choose_viewpoints
from simgen.render.preview.views import room_at
from simgen.world.assets import Asset, Vec3
from simgen.world.findings import Finding
from simgen.world.materials import Ambience, Finish
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

MAX_SIDE = 4096

_ASSET_BACKDROP = Ambience(ground=Finish("plain", "#e9e7e2"))


def render_preview(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """Draw the whole world from above and to one side. This is the preview that a pack stores.

    Walls that would hide a room are cut off at 1 m, and the far walls stay whole. Walls in the open are cut only where
    they make up a third of the objects or more, as in a maze. Ceiling lamps and whatever hangs on a cut wall are left
    out, unless they are low enough for the agent to hit. The same world gives the same picture in any process.

    Args:
        world: The world to draw.
        width: The picture's width in pixels, from 8 to 4096.
        height: The picture's height in pixels, from 8 to 4096.

    Returns:
        An RGB image.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> simgen.render_preview(world, 160, 120).size
        (160, 120)
    """
    samples = samples_per_pixel(width, height)
    return render_view(views.overview(world, int(width), int(height)), samples)


def render_top(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """Draw the whole world from straight above and to scale, with north at the top. Every room's walls are cut.

    Args:
        world: The world to draw.
        width: The picture's width in pixels, from 8 to 4096.
        height: The picture's height in pixels, from 8 to 4096.

    Returns:
        An RGB image.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> simgen.render_top(world, 160, 120).save("top.png")
    """
    samples = samples_per_pixel(width, height)
    return render_view(views.top_view(world, int(width), int(height)), samples)


def render_eye_level(
    world: World, width: int = 640, height: int = 480, *, pose: Sequence[float] | None = None
) -> Image.Image:
    """Draw what someone standing in the world sees, from a height of 1.5 m and 76 degrees wide.

    Nothing is cut, and there are ceilings, a sky and hills on the horizon. Rooms are lit at every hour. Outdoors, fog
    of 1 halves the contrast at 17 m, and fog of 0.3 halves it at 100 m.

    Args:
        world: The world to draw.
        width: The picture's width in pixels, from 8 to 4096.
        height: The picture's height in pixels, from 8 to 4096.
        pose: Where to stand: x and y in metres, and the yaw in degrees. By default the best of `viewpoints`.

    Returns:
        An RGB image.

    Raises:
        InputError: If the pose is not in the world.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> simgen.render_eye_level(world, 160, 120, pose=(0.5, 2, 0)).size
        (160, 120)
    """
    samples = samples_per_pixel(width, height)
    pose = viewpoints(world, 1)[0] if pose is None else _validate_pose(world, pose)
    return render_view(views.eye_level(world, pose, int(width), int(height)), samples)


def render_findings(
    world: World, width: int = 640, height: int = 480, *, findings: Iterable[Finding] | None = None
) -> Image.Image:
    """Draw the top view with a numbered mark for each finding, and a legend beneath it.

    Errors are red and come first, and warnings are amber. A finding's objects are outlined, and its mark is at its
    `at`, or else on the smallest of them. The legend lists 12 findings and the map marks 99. It is always day.

    Args:
        world: The world to draw.
        width: The picture's width in pixels, from 8 to 4096.
        height: The picture's height in pixels, from 8 to 4096.
        findings: The findings to mark. By default those of the world's report.

    Returns:
        An RGB image, which is taller than `height` because of the legend.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> finding = simgen.Finding("navigation", "Look here.", at=(3, 2))
        >>> simgen.render_findings(world, 160, 120, findings=[finding]).height > 120
        True
    """
    samples = samples_per_pixel(width, height)
    shown = world.report.findings if findings is None else tuple(findings)
    return draw_findings(world, shown, int(width), int(height), samples)


def render_tour(world: World, width: int = 640, height: int = 480) -> Image.Image:
    """Draw six labelled pictures on one sheet: the overview, the top view and four at eye level.

    Args:
        world: The world to draw.
        width: The width of each picture in pixels, from 8 to 4096.
        height: The height of each picture in pixels, from 8 to 4096.

    Returns:
        An RGB image with two rows of three pictures.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> simgen.render_tour(world, 80, 60).save("tour.png")
    """
    return image_grid(tour_views(world, width, height), columns=3)


def viewpoints(world: World, count: int = 4) -> list[Vec3]:
    """Choose poses in free space from which there is much to see: many kinds of object, and nothing in the way.

    Args:
        world: The world to look at.
        count: The number of poses.

    Returns:
        Poses (x, y, yaw in degrees), the best first. Later ones are in other rooms or well away, if there are any.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> len(simgen.viewpoints(world, 2))
        2
    """
    require_whole("count", count, 1)
    return choose_viewpoints(world, count)


def tour_views(world: World, width: int, height: int) -> list[tuple[str, Image.Image]]:
    """The six pictures of `render_tour`, with their labels."""
    pictures = [("overview", render_preview(world, width, height)), ("top", render_top(world, width, height))]
    for x, y, yaw in viewpoints(world, 4):
        room = room_at(world, x, y)
        place = "outside" if room is None else world.rooms[room].id
        pictures.append((f"{place}, at {x:g},{y:g},{yaw:g}", render_eye_level(world, width, height, pose=(x, y, yaw))))
    return pictures


def preview_png(world: World) -> bytes:
    """The preview file that a pack stores."""
    return encode_image(render_preview(world), ".png")


def render_asset(asset: Asset, width: int = 240, height: int = 180) -> Image.Image:
    """Draw one asset by itself."""
    half = 30 * max(asset.size)
    item = SceneObject("asset", "asset", asset, (0.0, 0.0, 0.0))
    world = World((-half, -half, half, half), (item,), ProgramOrigin("", 0), ambience=_ASSET_BACKDROP)
    return render_view(views.close_up(world, width, height), samples=4)


def samples_per_pixel(width: int, height: int) -> int:
    """The number of anti-aliasing samples for a picture of this size. Refuses a size that cannot be drawn."""
    require_whole("width", width, 8)
    require_whole("height", height, 8)
    if max(width, height) > MAX_SIDE:
        raise InputError(f"A picture can be at most {MAX_SIDE} pixels each way, not {width} by {height}.")
    # A stored preview must be quick, and a huge picture must fit in memory.
    return 8 if 640 * 480 < width * height <= 1920 * 1440 else 4


def _validate_pose(world: World, pose: Sequence[float]) -> Vec3:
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
