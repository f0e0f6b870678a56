"""A world in Blender: rendered with Cycles, or saved as a .blend file."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.parallel.pool import available_cores
from simgen.core.parallel.progress import Progress, no_progress
from simgen.formats.blender import TIME_LIMIT, run_script, staged_output
from simgen.formats.blender_scene import VIEWS, staged_views, views
from simgen.world.assets import Vec3
from simgen.world.world import World

_SIZE, _SAMPLES = (1280, 960), 64
_LARGEST_SIDE, _MOST_SAMPLES, _MOST_THREADS = 16_384, 2**24, 1024
# A large picture is rendered in tiles, and Cycles counts the samples afresh in each.
_STATUS = re.compile(r"(?:Rendered (\d+)/(\d+) Tiles, )?Sample (\d+)/\d+")


def render_cycles(
    world: World,
    out: str | os.PathLike[str],
    *,
    view: str = "overview",
    pose: Vec3 | None = None,
    size: tuple[int, int] = _SIZE,
    samples: int = _SAMPLES,
    threads: int | None = None,
    force: bool = False,
    time_limit: float = 3600.0,
    progress: Progress = no_progress,
) -> None:
    """Render a world to a PNG or JPEG file of `size` = (width, height) pixels, on the CPU.

    `view` is `overview` or `top`, with the walls cut away, `whole`, with them standing, or `eye`, which is
    from `pose` = (x, y, yaw in degrees) if that is given, else from the best viewpoint.
    """
    if view not in VIEWS:
        raise InputError(unknown("view", view, VIEWS))
    if pose is not None:
        _check_pose(world, view, pose)
    width, height = _whole("The width", size[0], 8, _LARGEST_SIDE), _whole("The height", size[1], 8, _LARGEST_SIDE)
    samples = _whole("samples", samples, 1, _MOST_SAMPLES)
    threads = _whole("threads", available_cores() if threads is None else threads, 1, _MOST_THREADS)

    with staged_output(Path(out), (".png", ".jpg", ".jpeg"), force) as partial:
        progress("Rendering", 0, samples, "samples")
        with staged_views(world, [*views(world, [view], (width, height), pose)], samples) as folder:
            arguments = {"folder": str(folder), "out": str(partial), "threads": threads}
            run_script("render", arguments, time_limit, _watcher(samples, progress))
    progress("Rendering", samples, samples, "samples")


def save_blend(
    world: World, out: str | os.PathLike[str], *, force: bool = False, time_limit: float = TIME_LIMIT
) -> None:
    """Save a world as a .blend file, with an object for each of its objects and a scene for each view."""
    with (
        staged_output(Path(out), (".blend",), force) as partial,
        staged_views(world, [*views(world, VIEWS, _SIZE, None)], _SAMPLES) as folder,
    ):
        run_script("save", {"folder": str(folder), "out": str(partial)}, time_limit)


def _watcher(samples: int, progress: Progress) -> Callable[[str], None]:
    """Turns Cycles' lines into progress. The last step is kept for when the picture has been written."""
    most = 0

    def watch(line: str) -> None:
        nonlocal most
        if status := _STATUS.search(line):
            tile, tiles, done = int(status[1] or 0), int(status[2] or 1), int(status[3])
            # A full count is printed both before and after its tile is counted as rendered.
            most = max(most, (tile * samples + done % samples) // tiles)
            progress("Rendering", min(most, samples - 1), samples, "samples")

    return watch


def _check_pose(world: World, view: str, pose: Vec3) -> None:
    if view != "eye":
        raise InputError(f"A place to stand applies to the view eye, not to {view}. Leave out one of the two.")
    x0, y0, x1, y1 = world.bounds
    if len(pose) != 3 or not (x0 <= pose[0] <= x1 and y0 <= pose[1] <= y1 and math.isfinite(pose[2])):
        raise InputError(f"Cannot stand at {pose}. Give x from {x0:g} to {x1:g}, y from {y0:g} to {y1:g}, and a yaw.")


def _whole(name: str, value: int, least: int, most: int) -> int:
    require_whole(name, value, least)
    if value > most:
        raise InputError(f"{name} must be at most {most:,}, not {value:,}.")
    return int(value)
