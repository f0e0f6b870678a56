"""A world in Blender: rendered with Cycles, or saved as a .blend file."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.parallel.pool import available_cores
from simgen.core.parallel.progress import Progress, no_progress
from simgen.formats.blender import TIME_LIMIT, run_script, stage_blender_output
from simgen.formats.blender_scene import VIEWS, build_views, scene_files
from simgen.world.assets import Vec3
from simgen.world.world import World

_DEFAULT_SIZE = (1280, 960)
_DEFAULT_SAMPLES = 64
_MAX_SIDE = 16_384
_MAX_SAMPLES = 2**24
_MAX_THREADS = 1024
# A large picture is rendered in tiles, and Cycles counts the samples afresh in each.
_STATUS = re.compile(r"(?:Rendered (?P<tile>\d+)/(?P<tiles>\d+) Tiles, )?Sample (?P<sample>\d+)/\d+")


def render_cycles(
    world: World,
    out: str | os.PathLike[str],
    *,
    view: str = "overview",
    pose: Vec3 | None = None,
    size: tuple[int, int] = _DEFAULT_SIZE,
    samples: int = _DEFAULT_SAMPLES,
    threads: int | None = None,
    force: bool = False,
    time_limit: float = 3600.0,
    progress: Progress = no_progress,
) -> None:
    """Render a world with Blender's path tracer, Cycles, on the CPU.

    The cameras are those of `render_preview`, `render_top` and `render_eye_level`. The world's hour sets the sun and
    the sky, and after dark it lights rooms, windows and lamps. Fog is a fade with distance, and not a volume.

    Args:
        world: The world to render.
        out: The .png or .jpg file to write.
        view: "overview" or "top", with the walls cut away, "whole", with the full walls, or "eye".
        pose: Where to stand for "eye": x, y and the yaw in degrees. By default the best viewpoint.
        size: The width and the height in pixels.
        samples: Light paths for each pixel. Four times as many halve the noise. If Blender has a denoiser it is
            used, and 16 are often enough.
        threads: The threads to render with. By default one for each core.
        force: Whether to replace `out` if it exists.
        time_limit: The seconds after which Blender is stopped.
        progress: Called with the task, the samples done, their total and a note.

    Raises:
        InputError: If an argument is not usable.
        SimgenError: If Blender is missing, fails or runs out of time.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 4)\\nplace("sofa")').build()
        >>> simgen.render_cycles(world, "top.png", view="top", size=(64, 48), samples=1)
    """
    if view not in VIEWS:
        raise InputError(unknown("view", view, VIEWS))
    if pose is not None:
        _check_pose(world, view, pose)
    width = _whole_in_range("The width", size[0], 8, _MAX_SIDE)
    height = _whole_in_range("The height", size[1], 8, _MAX_SIDE)
    samples = _whole_in_range("samples", samples, 1, _MAX_SAMPLES)
    threads = _whole_in_range("threads", available_cores() if threads is None else threads, 1, _MAX_THREADS)

    with stage_blender_output(Path(out), (".png", ".jpg", ".jpeg"), force) as partial:
        progress("Rendering", 0, samples, "samples")
        with scene_files(world, build_views(world, [view], (width, height), pose), samples) as folder:
            arguments = {"folder": str(folder), "out": str(partial), "threads": threads}
            run_script("world:render", arguments, time_limit, on_line=_progress_parser(samples, progress))
    progress("Rendering", samples, samples, "samples")


def save_blend(
    world: World, out: str | os.PathLike[str], *, force: bool = False, time_limit: float = TIME_LIMIT
) -> None:
    """Save a world as a self-contained .blend file, in metres and with z up.

    It has a scene for each view of `render_cycles`, with the property `hash`, and opens on "whole". Each object is
    named by its id, in the collection `objects` or `walls`, with the properties `id`, `category`, `fixed` and `mass`.
    Objects with the same asset share a mesh, whose colour attribute `colour` the node materials read. The floors are in
    the collection `ground`, with the properties `kind`, and `room` or `region`. Solids that touch are grown or moved in
    steps of 0.2 mm or less, as Cycles draws black where two faces overlap.

    Args:
        world: The world to save.
        out: The .blend file to write.
        force: Whether to replace `out` if it exists.
        time_limit: The seconds after which Blender is stopped.

    Raises:
        InputError: If `out` is not usable.
        SimgenError: If Blender is missing, fails or runs out of time.

    Example:
        >>> import simgen
        >>> simgen.save_blend(simgen.Family('ground(6, 4)\\nplace("sofa")').build(), "room.blend")
    """
    with (
        stage_blender_output(Path(out), (".blend",), force) as partial,
        scene_files(world, build_views(world, VIEWS, _DEFAULT_SIZE, pose=None), _DEFAULT_SAMPLES) as folder,
    ):
        run_script("world:save", {"folder": str(folder), "out": str(partial)}, time_limit)


def _progress_parser(samples: int, progress: Progress) -> Callable[[str], None]:
    """Return a function that reports Cycles' status lines as progress. It leaves the last step to the caller."""
    done = 0

    def parse(line: str) -> None:
        nonlocal done
        status = _STATUS.search(line)
        if status is None:
            return
        tile, tiles = int(status["tile"] or 0), int(status["tiles"] or 1)
        # The modulo is there because a tile's last sample is printed both before and after the tile counts as rendered.
        done = max(done, (tile * samples + int(status["sample"]) % samples) // tiles)
        progress("Rendering", min(done, samples - 1), samples, "samples")

    return parse


def _check_pose(world: World, view: str, pose: Vec3) -> None:
    if view != "eye":
        raise InputError(f"A place to stand applies to the view eye, not to {view}. Leave out one of the two.")
    x0, y0, x1, y1 = world.bounds
    if len(pose) != 3 or not (x0 <= pose[0] <= x1 and y0 <= pose[1] <= y1 and math.isfinite(pose[2])):
        raise InputError(f"Cannot stand at {pose}. Give x from {x0:g} to {x1:g}, y from {y0:g} to {y1:g}, and a yaw.")


def _whole_in_range(name: str, value: int, minimum: int, maximum: int) -> int:
    require_whole(name, value, minimum)
    if value > maximum:
        raise InputError(f"{name} must be at most {maximum:,}, not {value:,}.")
    return int(value)
