"""Importing map files into a pack."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.checks.context import CheckContext
from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import ResumableJob, StagedSteps, fingerprint
from simgen.core.files.output import OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.text import pluralize
from simgen.formats.asset_import.pose import AssetOptions
from simgen.formats.maps.episode_space import describe_space
from simgen.formats.maps.map_data import MapError, MapOptions
from simgen.formats.maps.map_world import EpisodeOptions, ImportedWorld, build_world
from simgen.formats.maps.registry import FORMATS, detect_format, find_files, find_maps
from simgen.formats.maps.scenarios import SCENARIO_SUFFIX, GivenEpisode, ScenarioIndex
from simgen.formats.meshes.model import MeshError
from simgen.packs import format as stored
from simgen.packs.pack import Pack, damaged_worlds
from simgen.packs.writer import drop_unfinished, write_manifest, write_world
from simgen.render.maps import free_space_png, reachable_floor
from simgen.render.pictures import preview_png
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_BODY, IMPORT_SAMPLING, Body, Episode, Sampling

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


def import_maps(
    files: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    scenarios: PathLike | Iterable[PathLike] = (),
    start: Sequence[float] | None = None,
    goal: Sequence[float] | None = None,
    cell_size: float | None = None,
    keep_out: PathLike | None = None,
    unit: str | None = None,
    up: str | None = None,
    floor: float | None = None,
    free_unknown: bool = False,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = IMPORT_SAMPLING,
    seed: int = 0,
    skip_refused: bool = False,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
) -> Pack:
    """Write a pack with a world for each ROS map, Moving AI map, SDF world, mesh or scan, in the file's own frame.

    Episodes come from `scenarios`, or from `start` and `goal`, and are otherwise sampled.

    Args:
        files: Map files, or folders that are searched at every depth.
        out: The folder of the pack.
        scenarios: Moving AI `.scen` files or exported `episodes.json` files, or folders of them.
        start: (x, y) or (x, y, yaw), in metres and degrees. With `goal` it is the start of one episode, which faces
            the goal unless a yaw is given. Alone, it picks the connected space in which episodes are sampled.
        goal: The goal (x, y) of that episode.
        cell_size: The side of a cell, in metres. By default 1 for Moving AI maps, and 0.05 for meshes and scans.
        keep_out: For ROS maps, a keep-out mask's YAML file, or an image that is dark where to keep out.
        unit: The unit of a mesh or a scan: "m", "cm", "mm", "in" or "ft".
        up: The axis of a mesh or a scan that points up, such as "y". By default it is detected.
        floor: The height of the floor of a mesh, a scan or an SDF world, in metres. By default it is detected.
        free_unknown: Whether the grey in which ROS maps mark unknown cells is free space.
        body: The robot's body, for which the episodes are sampled and checked.
        sampling: How many episodes to sample in each world, and how long they are.
        seed: The seed for sampling episodes.
        skip_refused: Whether to go on without a file that is refused.
        force: Whether to replace a pack at `out`.
        resume: Whether to continue an import that was interrupted.
        progress: Called with the files as they are done.

    Returns:
        The pack, with the worlds in the order of their files.

    Raises:
        InputError: If a file is refused, an episode that was given cannot be finished, or an option does not apply
            to any of the files.

    Example:
        >>> import simgen
        >>> with open("room.map", "w") as file:
        ...     print("type octile", "height 3", "width 5", "map", ".....", "..@..", ".....", sep="\\n", file=file)
        >>> pack = simgen.import_maps("room.map", "packs/room", start=(0.5, 1.5), goal=(4.5, 1.5))
        >>> len(pack), pack[0].episodes[0].goal
        (1, (4.5, 1.5))
    """
    require_whole("seed", seed, 0)
    mask = None if keep_out is None else Path(keep_out)
    options = MapOptions(
        body,
        cell_size=cell_size,
        keep_out=mask,
        floor=floor,
        mesh=AssetOptions(unit=unit, up=up),
        free_unknown=free_unknown,
    )
    paths = _as_paths(files)
    scenario_paths = _as_paths(scenarios) + [path for path in paths if path.suffix.lower() == SCENARIO_SUFFIX]
    map_paths = find_maps(path for path in paths if path.suffix.lower() != SCENARIO_SUFFIX)
    formats = {path: detect_format(path) for path in map_paths if mask is None or path.resolve() != mask.resolve()}
    if not formats:
        raise InputError("There is no map among the files. Give one, or a folder of them.")
    _check_options_apply(options, formats.values())
    point_episodes = _episodes_from_points(start, goal)
    scenario_index = ScenarioIndex(scenario_paths, formats)
    seed_point = (start[0], start[1]) if start is not None and goal is None else None
    episode_options = EpisodeOptions(body, sampling, seed, seed_point)

    def import_one(path: Path) -> ImportedWorld:
        try:
            data = FORMATS[formats[path]].read(path, options)
            given = point_episodes + scenario_index.episodes_for(path, data.cell or 1.0)
            imported = build_world(data, path, formats[path], given, episode_options, progress)
        except (MapError, MeshError) as error:
            raise InputError(f"{path} {error}") from None
        _log_summary(path, imported, data.warnings)
        return imported

    def import_or_skip(path: Path) -> CheckContext | None:
        try:
            return import_one(path).context
        except InputError as error:
            if not skip_refused:
                hint = " To import the others, pass `skip_refused=True`." if len(formats) > 1 else ""
                raise InputError(f"{error}{hint}") from None
            _log.warning("Skipped: %s", error)
            return None

    sources = list(formats)
    if mask is not None:
        sources.append(mask)
    for path in scenario_paths:
        sources += find_files(path, [SCENARIO_SUFFIX, ".json"]) if path.is_dir() else [path]
    settings = repr((replace(options, keep_out=None), episode_options, point_episodes))
    inputs = content_digest([__version__, settings, [fingerprint(path) for path in sources]])
    job = ResumableJob(OutputFolder(Path(out), stored.KIND, force, resume, tuple(sources)), inputs)
    if job.is_finished():
        if not damaged_worlds(Pack(out)):
            return Pack(out)
        job = job.afresh()
    with job.steps(_Step) as steps:
        _write_worlds(steps, list(formats), import_or_skip, body, progress)
    return Pack(out)


@dataclass(frozen=True)
class _Step:
    """The journal's record of one file. It has no world if the file was skipped."""

    info: stored.WorldInfo | None


def _write_worlds(
    steps: StagedSteps[_Step],
    paths: list[Path],
    import_map: Callable[[Path], CheckContext | None],
    body: Body,
    progress: Progress,
) -> None:
    infos = [step.info for step in steps.done if step.info]
    drop_unfinished(steps.folder, len(infos))
    for path in paths[len(steps.done) :]:
        progress("Importing", len(steps.done), len(paths), path.name)
        context = import_map(path)
        info = None
        if context is not None:
            info = write_world(steps.folder, f"{len(infos):04d}", context.world, preview_png(context.world))
            picture = stored.world_folder(steps.folder, info.id) / stored.FREE_SPACE
            write_file(picture, free_space_png(context.world, context.space))
            infos.append(info)
        steps.record(_Step(info))
    if not infos:
        raise InputError("Every file was refused, so there is no pack.")
    progress("Importing", len(paths), len(paths), "")
    write_manifest(steps.folder, body, infos)


def _as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _check_options_apply(options: MapOptions, formats: Iterable[str]) -> None:
    is_given = {
        "cell_size": options.cell_size is not None,
        "keep_out": options.keep_out is not None,
        "unit": options.mesh.unit is not None,
        "up": options.mesh.up is not None,
        "floor": options.floor is not None,
        "free_unknown": options.free_unknown,
    }
    used = {option for name in formats for option in FORMATS[name].options}
    for option, given in is_given.items():
        if given and option not in used:
            titles = " or ".join(each.title for each in FORMATS.values() if option in each.options)
            raise InputError(f"`{option}=` is for {titles} files, and none of these is one. Leave it out.")


def _episodes_from_points(start: Sequence[float] | None, goal: Sequence[float] | None) -> list[GivenEpisode]:
    """Return the episode from `start` to `goal`, if both are given. With no yaw, the agent faces the goal."""
    if start is not None and not (len(start) in (2, 3) and all(map(math.isfinite, start))):
        raise InputError(f"`start=` takes X,Y[,YAW] in metres and degrees, not {start!r}.")
    if goal is None:
        return []
    if not (len(goal) == 2 and all(map(math.isfinite, goal))):
        raise InputError(f"`goal=` takes X,Y in metres, not {goal!r}.")
    if start is None:
        raise InputError("`goal=` needs a `start=`. Give both, or neither to have episodes sampled.")
    x, y = float(start[0]), float(start[1])
    yaw = float(start[2]) if len(start) == 3 else round(math.degrees(math.atan2(goal[1] - y, goal[0] - x)), 4)
    episode = Episode((x, y, yaw % 360), (float(goal[0]), float(goal[1])))
    return [GivenEpisode(episode, "The episode of `start=` and `goal=`")]


def _log_summary(path: Path, imported: ImportedWorld, warnings: list[str]) -> None:
    world = imported.context.world
    free_space = imported.context.space
    x0, y0, x1, y1 = world.bounds
    episodes = pluralize(len(world.episodes), "episode")
    if imported.episode_space is not None:
        episodes += f", in {describe_space(imported.episode_space, free_space)}"
    reachable = reachable_floor(world, free_space)
    areas = f"{free_space.floor.area:,.1f} m² are free, and the body can reach {reachable.area:,.1f}"
    _log.info("%s: x %g to %g, y %g to %g. %s. %s.", path, x0, x1, y0, y1, areas, episodes)
    for warning in warnings:
        _log.warning("%s: %s", path, warning)
