"""The tool that draws a world."""

from typing import Literal

from PIL import Image
from pydantic import Field

from simgen.coder.tools.inspecting import room_around, rooms_named
from simgen.coder.tools.tool import RunNumber, Seed, ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.errors import InputError
from simgen.render import preview
from simgen.render.files import encode_image
from simgen.world.assets import Vec3
from simgen.world.world import World

_SIZE, _TILE = (800, 600), (448, 336)
# Some clients refuse a result of over a megabyte, and Base64 adds a third.
_LARGEST = 700_000


class _Looking(ToolArguments):
    view: Literal["all", "overview", "top", "eye", "findings"] | None = Field(
        None, description="all, the default, is six views on one sheet. findings marks them on the top view."
    )
    pose: list[float] | None = Field(None, min_length=3, max_length=3, description="x, y and yaw, for the eye view.")
    room: str = Field("", description="For the eye view, in place of a pose: a room's id or kind.")
    run: RunNumber = None
    seed: Seed = None


def look(context: ToolContext, given: _Looking) -> ToolResult:
    """See pictures of the world that a run built, even if it was rejected."""
    is_placed = given.pose is not None or bool(given.room)
    view = given.view or ("eye" if is_placed else "all")
    if is_placed and view != "eye":
        raise InputError(f"A pose or a room is for the eye view, not for {view}. Leave out one of the two.")
    if view == "findings" and not context.checks:
        raise InputError("There are no findings to show here. Choose another view.")
    title, world = context.world(given.run, given.seed)
    x0, y0, x1, y1 = world.bounds
    axes = f"x runs to the right from {x0:g} to {x1:g}, and y upwards from {y0:g} to {y1:g}"
    match view:
        case "all":
            picture, note = preview.render_tour(world, *_TILE), f"six views. In the top view, {axes}"
        case "overview":
            picture, note = preview.render_preview(world, *_SIZE), "from above and to one side, with near walls cut off"
        case "top":
            picture, note = preview.render_top(world, *_SIZE), f"from above. {axes}"
        case "findings":
            picture, note = preview.render_findings(world, *_SIZE), f"its findings, numbered. {axes}"
        case "eye":
            x, y, yaw = given.pose or _viewpoint(world, given.room)
            picture = preview.render_eye_level(world, *_SIZE, pose=(x, y, yaw))
            note = f"at eye level from ({x:g}, {y:g}), with yaw {yaw:g}"
    return ToolResult(f"{title}: {note}.", (_png(picture),))


def _viewpoint(world: World, room: str) -> Vec3:
    if not room:
        return preview.viewpoints(world, 1)[0]
    rooms = rooms_named(room, world)
    for pose in preview.viewpoints(world, len(world.rooms) + 2):
        if room_around(pose, world) in rooms:
            return pose
    raise InputError(f"No good viewpoint was found in {room}. Give a pose; inspect_objects tells where the room is.")


def _png(picture: Image.Image) -> bytes:
    whole = encode_image(picture, ".png")
    return whole if len(whole) <= _LARGEST else encode_image(picture.convert("RGB").quantize(), ".png")
