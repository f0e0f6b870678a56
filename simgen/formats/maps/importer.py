"""Importing maps into a pack: the function that users call."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.checks.context import CheckContext
from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import ResumableJob, StagedSteps, fingerprint
from simgen.core.files.output import OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.progress import Progress, no_progress
from simgen.formats.asset_import.options import AssetOptions
from simgen.formats.maps.admitting import Admitted, Wishes, admit
from simgen.formats.maps.map_data import MapError, Settings
from simgen.formats.maps.registry import READERS, files_in, format_of, maps_among
from simgen.formats.maps.scenarios import SUFFIX, Given, Scenarios
from simgen.formats.maps.spaces import describe_space
from simgen.formats.meshes.model import MeshError
from simgen.packs import format as stored
from simgen.packs.pack import Pack, damaged_worlds
from simgen.packs.writer import drop_unfinished, write_manifest, write_world
from simgen.render.free_space import free_space_png, reachable_floor
from simgen.render.pictures import preview_png
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_BODY, IMPORT_SAMPLING, Body, Episode, Sampling

PathLike = str | os.PathLike[str]

# For each option, the formats that it says something about.
_APPLIES = {
    "--cell-size": ("movingai", "mesh", "cloud", "sdf"),
    **dict.fromkeys(("--keep-out", "--free-unknown"), ("ros",)),
    **dict.fromkeys(("--unit", "--up"), ("mesh", "cloud")),
    "--floor": ("mesh", "cloud", "sdf"),
}
_NAMES = {"ros": "ROS", "movingai": "Moving AI", "sdf": "SDF", "mesh": "mesh", "cloud": "point cloud"}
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
    """Write a pack with a world for each ROS map, Moving AI map, SDF world, mesh or scan, in its own frame.

    `files` may be folders. Episodes come from `scenarios`, or from `start` (x, y[, yaw]) and `goal`, or are sampled.
    One file that is refused stops it all, unless `skip_refused`. If it is interrupted, `resume` imports the rest.
    docs/importing.md explains the options.
    """
    require_whole("seed", seed, 0)
    mask = None if keep_out is None else Path(keep_out)
    settings = Settings(body, cell_size, mask, floor, AssetOptions(unit=unit, up=up), free_unknown)
    given = _paths(files)
    lists = [*_paths(scenarios), *(path for path in given if path.suffix.lower() == SUFFIX)]
    paths = maps_among(path for path in given if path.suffix.lower() != SUFFIX)
    maps = {path: format_of(path) for path in paths if mask is None or path.resolve() != mask.resolve()}
    if not maps:
        raise InputError("There is no map among the files. Give one, or a folder of them.")
    _require_use({"--cell-size": cell_size, "--keep-out": mask, "--unit": unit, "--up": up, "--floor": floor}, maps)
    _require_use({"--free-unknown": free_unknown or None}, maps)
    own, listed = _own_episode(start, goal), Scenarios(lists, maps) if lists else None
    wishes = Wishes(body, sampling, seed, (start[0], start[1]) if start is not None and goal is None else None)

    def admitted(path: Path) -> CheckContext | None:
        try:
            with _naming(path):
                found = READERS[maps[path]](path, settings)
                episodes = own + (listed.of(path, found.cell or 1.0) if listed else [])
                result = admit(found, path, maps[path], episodes, wishes, progress)
        except InputError as error:
            if not skip_refused:
                raise InputError(f"{error}{' To import the others, pass --skip-refused.' * (len(maps) > 1)}") from None
            _log.warning("Skipped: %s", error)
            return None
        _tell(path, result, found.warnings)
        return result.subject

    read = [*maps, *filter(None, [mask]), *_scenario_files(lists)]
    told = repr((replace(settings, keep_out=None), wishes, own))
    inputs = content_digest([__version__, told, [fingerprint(path) for path in read]])
    job = ResumableJob(OutputFolder(Path(out), stored.KIND, force, resume, tuple(read)), inputs)
    if job.is_finished():
        if not damaged_worlds(Pack(out)):
            return Pack(out)
        job = job.afresh()
    with job.steps(_Step) as steps:
        _fill(steps, list(maps), admitted, body, progress)
    return Pack(out)


@dataclass(frozen=True)
class _Step:
    """What one file gave: no world, if it was skipped."""

    info: stored.WorldInfo | None


def _fill(
    steps: StagedSteps[_Step],
    paths: list[Path],
    admitted: Callable[[Path], CheckContext | None],
    body: Body,
    progress: Progress,
) -> None:
    infos = [step.info for step in steps.done if step.info]
    drop_unfinished(steps.folder, len(infos))
    for path in paths[len(steps.done) :]:
        progress("Importing", len(steps.done), len(paths), path.name)
        if (subject := admitted(path)) is not None:
            infos.append(write_world(steps.folder, f"{len(infos):04d}", subject.world, preview_png(subject.world)))
            picture = stored.world_folder(steps.folder, infos[-1].id) / stored.FREE_SPACE
            write_file(picture, free_space_png(subject.world, subject.space))
        steps.record(_Step(None if subject is None else infos[-1]))
    if not infos:
        raise InputError("Every file was refused, so there is no pack.")
    progress("Importing", len(paths), len(paths), "")
    write_manifest(steps.folder, body, infos)


def _scenario_files(given: list[Path]) -> list[Path]:
    return [file for path in given for file in (files_in(path, [SUFFIX, ".json"]) if path.is_dir() else [path])]


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (MapError, MeshError) as error:
        raise InputError(f"{path} {error}") from None


def _require_use(options: dict[str, object], maps: dict[Path, str]) -> None:
    for name, value in options.items():
        if value is not None and not set(_APPLIES[name]) & set(maps.values()):
            kinds = " or ".join(_NAMES[kind] for kind in _APPLIES[name])
            raise InputError(f"{name} is for {kinds} files, and none of these is one. Leave it out.")


def _own_episode(start: Sequence[float] | None, goal: Sequence[float] | None) -> Given:
    """With no yaw, the agent starts facing the goal."""
    for name, point, sizes in (("start", start, (2, 3)), ("goal", goal, (2,))):
        if point is not None and not (len(point) in sizes and all(map(math.isfinite, point))):
            raise InputError(f"--{name} takes X,Y{'[,YAW]' * (3 in sizes)} in metres and degrees, not {point!r}.")
    if goal is None:
        return []
    if start is None:
        raise InputError("--goal needs a --start. Give both, or neither to have episodes sampled.")
    x, y, *yaw = map(float, start)
    facing = yaw[0] if yaw else round(math.degrees(math.atan2(goal[1] - y, goal[0] - x)), 4)
    return [(Episode((x, y, facing % 360), (float(goal[0]), float(goal[1]))), "The episode of --start and --goal")]


def _tell(path: Path, admitted: Admitted, warnings: list[str]) -> None:
    world, free = admitted.subject.world, admitted.subject.space
    x0, y0, x1, y1 = world.bounds
    episodes = "1 episode" if len(world.episodes) == 1 else f"{len(world.episodes)} episodes"
    if admitted.space is not None:
        episodes += f", in {describe_space(admitted.space, free)}"
    areas = f"{free.floor.area:,.1f} m² are free, and the body can reach {reachable_floor(world, free).area:,.1f}"
    _log.info("%s: x %g to %g, y %g to %g. %s. %s.", path, x0, x1, y0, y1, areas, episodes)
    for warning in warnings:
        _log.warning("%s: %s", path, warning)
