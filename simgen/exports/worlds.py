"""Exporting a pack, and the manifest that marks a folder as an export. A new format is a line in `WRITERS`."""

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

FOLDER_KIND = "export"

WRITERS: dict[str, tuple[str, Callable[..., None]]] = {
    "glb": ("world.glb", write_glb),
    "mjcf": ("world.xml", write_mjcf),
    "urdf": ("world.urdf", write_urdf),
    "ros": ("map.yaml", write_ros),
    "ply": ("world.ply", write_ply),
    "blend": ("world.blend", save_blend),
}
"""Each format's file name, and the function that writes a world to a path."""


@dataclass(frozen=True)
class _ExportedWorld:
    """An entry of the manifest, and of the journal from which an export is resumed."""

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
    """Write a pack's worlds in the format of another program, in metres and in each world's own frame.

    Each world gets a folder with its file and `episodes.json`, which has the bounds, the body, and each episode's
    start, goal and geodesic length. `export.json` lists the worlds. Only a ROS map has anything at the edge of the
    ground, or at water and pits. The formats are:

    - "glb": a node for each object, named by its id, and the floors, in plain colours and with glTF's y up.
    - "mjcf": a body for each object, with a free joint if it is loose, and the masses and contacts of the checks.
    - "urdf": one fixed body. The 120 largest objects have links, and the link `ground` has the walls and the rest.
    - "ros": a map of what lies within the body's height, as `map.yaml` and `map.pgm`.
    - "ply": at most 4 million points with normals, colours, a `label` and an `instance`, which `labels.json` names.
    - "blend": the file of `save_blend`. It needs Blender.

    Args:
        pack: A pack, or its path.
        out: The folder to write.
        format: "glb", "mjcf", "urdf", "ros", "ply" or "blend".
        worlds: The indices of the worlds to export. By default all that are intact.
        cell_size: In metres, a ROS map's cell or the spacing of a cloud's points. By default 0.02 and 0.04, but a world
            that was imported from a grid keeps that grid, cut finer if it is coarse or was furnished.
        force: Whether to replace an earlier export in `out`.
        resume: Whether to finish an export that was interrupted.
        progress: Called with the task, the worlds done, their total and a note.

    Returns:
        The path of each world's file.

    Raises:
        InputError: If the format, an index or the cell size is not usable, or `out` is in the way.

    Example:
        >>> import simgen
        >>> pack = simgen.write_pack([simgen.Family("ground(6, 4)").build()], "pack")
        >>> [path.as_posix() for path in simgen.export_pack(pack, "maps", "ros")]
        ['maps/0000/map.yaml']
    """
    if format not in WRITERS:
        hint = " onnx is for a run, and not a pack." if format == "onnx" else ""
        raise InputError(unknown("format for a pack", format, WRITERS) + hint)
    name, write = WRITERS[format]
    if cell_size is not None:
        if format not in ("ros", "ply") or not 0.001 <= cell_size <= 10:
            raise InputError("`cell_size=` is for the formats ros and ply, and is from 0.001 to 10 metres.")
        write = partial(write, cell_size=cell_size)
    source = as_pack(pack)
    require_separate([source], Path(out))
    chosen = intact_indices(source) if worlds is None else require_indices(source, worlds)
    infos = (source.info[index] for index in chosen)
    listed = [_ExportedWorld(info.id, info.hash, f"{info.id}/{name}") for info in infos]
    inputs = content_digest([__version__, format, cell_size, repr(listed), fingerprints(source, chosen)])
    job = ResumableJob(OutputFolder(Path(out), FOLDER_KIND, force=force, resume=resume), inputs)
    if not job.is_finished():
        with job.steps(_ExportedWorld) as steps:
            for index, entry in list(zip(chosen, listed, strict=True))[len(steps.done) :]:
                file = steps.folder / entry.file
                shutil.rmtree(file.parent, ignore_errors=True)
                file.parent.mkdir()
                world = source[index]
                write(world, file)
                write_json(file.with_name(EPISODES_FILE), _episodes_data(world))
                sync_tree(file.parent)
                steps.record(entry)
                progress("Exporting", len(steps.done), len(chosen), "")
            write_manifest(steps.folder, format, worlds=[to_data(entry) for entry in listed])
    return [Path(out) / entry.file for entry in listed]


def write_manifest(folder: Path, format: str, **contents: object) -> None:
    """Write `export.json`, which lists what is in a folder."""
    manifest = {"format": f"simgen-{FOLDER_KIND}", "version": 1, "simgen": __version__, "kind": format, **contents}
    write_json(folder / "export.json", manifest)


def _episodes_data(world: World) -> dict[str, object]:
    episodes = [{"start": each.start, "goal": each.goal, "length": each.length} for each in world.episodes]
    return {"bounds": world.bounds, "body": to_data(world.body), "episodes": episodes}
