"""Exporting a pack: the function that users call."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from simgen.core.errors import InputError, unknown
from simgen.core.files.journal import ResumableJob
from simgen.core.files.output import OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import sync_tree, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.exports.glb import write_glb
from simgen.exports.manifest import KIND, write_head
from simgen.exports.mjcf import write_mjcf
from simgen.exports.ply import write_ply
from simgen.exports.ros import write_ros
from simgen.exports.urdf import write_urdf
from simgen.formats.blender_world import save_blend
from simgen.formats.maps.scenarios import EPISODES_FILE
from simgen.packs.operations import PackLike, as_pack, fingerprints, require_indices, require_separate
from simgen.packs.pack import intact_indices
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.world import World

WRITERS: dict[str, tuple[str, Callable[..., None]]] = {
    "glb": ("world.glb", write_glb),
    "mjcf": ("world.xml", write_mjcf),
    "urdf": ("world.urdf", write_urdf),
    "ros": ("map.yaml", write_ros),
    "ply": ("world.ply", write_ply),
    "blend": ("world.blend", save_blend),
}


@dataclass(frozen=True)
class _Listed:
    id: str
    hash: str
    file: str


def export_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    format: str,
    *,
    worlds: Iterable[int] | None = None,
    cell_size: float | None = None,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Write each world, or the `worlds` of some indices, in a folder of its own with its episodes. Gives the files.

    `format` is glb, mjcf, urdf, ros, ply or blend. `cell_size` is a ROS map's, or the spacing of a cloud's points.
    If it is interrupted, `resume` exports the rest.
    """
    if format not in WRITERS:
        hint = " onnx is for a run, and not a pack." * (format == "onnx")
        raise InputError(unknown("format for a pack", format, WRITERS) + hint)
    name, write = WRITERS[format]
    if cell_size is not None:
        if format not in ("ros", "ply") or not 0.001 <= cell_size <= 10:
            raise InputError("--cell-size is for the formats ros and ply, and is from 0.001 to 10 metres.")
        write = partial(write, cell=cell_size)
    require_separate([source := as_pack(pack)], Path(out))
    chosen = intact_indices(source) if worlds is None else require_indices(source, worlds)
    infos = (source.info[index] for index in chosen)
    listed = [_Listed(info.id, info.hash, f"{info.id}/{name}") for info in infos]
    inputs = content_digest([__version__, format, cell_size, repr(listed), fingerprints(source, chosen)])
    job = ResumableJob(OutputFolder(Path(out), KIND, force, resume), inputs)
    if not job.is_finished():
        with job.steps(_Listed) as steps:
            for index, entry in list(zip(chosen, listed, strict=True))[len(steps.done) :]:
                file = steps.folder / entry.file
                shutil.rmtree(file.parent, ignore_errors=True)
                file.parent.mkdir()
                write(world := source[index], file)
                write_json(file.with_name(EPISODES_FILE), _episodes(world))
                sync_tree(file.parent)
                steps.record(entry)
                progress("Exporting", len(steps.done), len(chosen), "")
            write_head(steps.folder, format, worlds=[to_data(entry) for entry in listed])
    return [Path(out) / entry.file for entry in listed]


def _episodes(world: World) -> dict[str, object]:
    episodes = [{"start": each.start, "goal": each.goal, "length": each.length} for each in world.episodes]
    return {"bounds": world.bounds, "body": to_data(world.body), "episodes": episodes}
