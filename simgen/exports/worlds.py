"""Exporting a pack: the function that users call."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from simgen.errors import InputError, unknown
from simgen.exports.folder import export_folder
from simgen.exports.glb import write_glb
from simgen.exports.mjcf import write_mjcf
from simgen.exports.ply import write_ply
from simgen.exports.ros import write_ros
from simgen.exports.urdf import write_urdf
from simgen.files.reading import to_data
from simgen.files.writing import write_json
from simgen.formats.blender_world import save_blend
from simgen.formats.maps.scenarios import EPISODES
from simgen.jobs.progress import Progress, silent
from simgen.packs.pack import Pack
from simgen.packs.tools import PackLike, as_pack, require_apart, require_indices
from simgen.world.world import World

WRITERS: dict[str, tuple[str, Callable[..., None]]] = {
    "glb": ("world.glb", write_glb),
    "mjcf": ("world.xml", write_mjcf),
    "urdf": ("world.urdf", write_urdf),
    "ros": ("map.yaml", write_ros),
    "ply": ("world.ply", write_ply),
    "blend": ("world.blend", save_blend),
}


def export_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    format: str,
    *,
    worlds: Iterable[int] | None = None,
    cell_size: float | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> list[Path]:
    """Write each world, or the `worlds` of some indices, in a folder of its own with its episodes. Gives the files.

    `format` is glb, mjcf, urdf, ros, ply or blend. `cell_size` is a ROS map's, or the spacing of a cloud's points.
    """
    if format not in WRITERS:
        hint = " onnx is for a run, and not a pack." * (format == "onnx")
        raise InputError(unknown("format for a pack", format, WRITERS) + hint)
    name, write = WRITERS[format]
    if cell_size is not None:
        if format not in ("ros", "ply") or not 0.001 <= cell_size <= 10:
            raise InputError("--cell-size is for the formats ros and ply, and is from 0.001 to 10 metres.")
        write = partial(write, cell=cell_size)
    require_apart([source := as_pack(pack)], Path(out))
    chosen = list(range(len(source))) if worlds is None else require_indices(source, worlds)
    files = [Path(source.info[index].id, name) for index in chosen]
    with export_folder(Path(out), format, force) as (folder, head):
        for done, (index, file) in enumerate(zip(chosen, files, strict=True), 1):
            (folder / file).parent.mkdir()
            write(world := source[index], folder / file)
            write_json((folder / file).with_name(EPISODES), _episodes(world))
            progress("Exporting", done, len(chosen), "")
        head["worlds"] = [_listed(source, index, file) for index, file in zip(chosen, files, strict=True)]
    return [Path(out) / file for file in files]


def _episodes(world: World) -> dict[str, object]:
    episodes = [{"start": each.start, "goal": each.goal, "length": each.length} for each in world.episodes]
    return {"bounds": world.bounds, "body": to_data(world.body), "episodes": episodes}


def _listed(pack: Pack, index: int, file: Path) -> dict[str, str]:
    return {"id": pack.info[index].id, "hash": pack.info[index].hash, "file": file.as_posix()}
