"""Writing a pack: each world's files, and then the manifest, the contact sheet and the gallery page."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.journal import ResumableJob
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.ownership import PACK, PRIVATE, SETTINGS_DIGEST
from simgen.core.files.readers import to_data
from simgen.core.files.writers import sync_tree, write_file, write_json
from simgen.packs import format as stored
from simgen.packs.gallery import gallery_page
from simgen.packs.pack import CONTACT_SHEET, Pack
from simgen.packs.record import write_job_record
from simgen.render.images import encode_image, is_intact_png
from simgen.render.pictures import preview_png
from simgen.version import __version__
from simgen.world.assets import mesh_bytes
from simgen.world.navigation import Body
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World


def write_pack(worlds: Iterable[World], out: str | os.PathLike[str], *, force: bool = False) -> Pack:
    """Save checked worlds as a pack, with a preview of each. The pack appears only once it is complete.

    Args:
        worlds: One or more valid worlds, all for the same body.
        out: The folder to write.
        force: Whether to replace a pack that is there. A user's own files in it are kept.

    Returns:
        The pack.

    Example:
        >>> import simgen
        >>> family = simgen.Family("ground(6, 6)\\nplace('crate')")
        >>> len(simgen.write_pack([family.build(seed) for seed in (1, 2)], "yards"))
        2
    """
    return write_pack_with_previews(((world, preview_png(world)) for world in worlds), out, force=force)


def write_pack_with_previews(worlds: Iterable[tuple[World, bytes]], out: str | os.PathLike[str], force: bool) -> Pack:
    """Save worlds that come with their PNG previews. `out` is checked before the first world is asked for."""
    with stage_folder(OutputFolder(Path(out), stored.KIND, force=force)) as staging:
        infos = []
        body = None
        for index, (world, preview) in enumerate(worlds):
            if body is None:
                body = world.body
            if not world.report.ok:
                raise InputError(f"World {index} has not passed the checks, so it cannot go into a pack.")
            if world.body != body:
                raise InputError(f"World {index} is for {world.body}, and the pack is for {body}. Use two packs.")
            infos.append(write_world(staging, f"{index:04d}", world, preview))
        if body is None:
            raise InputError("A pack needs at least one world.")
        write_manifest(staging, body, infos)
    return Pack(out)


def write_world(pack: Path, world_id: str, world: World, preview: bytes | None) -> stored.WorldInfo:
    """Write a world's own folder, and the meshes and the base map that it uses. Return its entry for the manifest."""
    folder = stored.world_folder(pack, world_id)
    folder.mkdir(parents=True)
    # Nothing refers to the folder yet, so its files are written in place and synced together, which is quicker.
    (folder / stored.WORLD).write_text(json.dumps(with_checksum(stored.world_to_data(world)), allow_nan=False) + "\n")
    if preview is not None:
        (folder / stored.PREVIEW).write_bytes(preview)
    if isinstance(world.origin, ProgramOrigin):
        (folder / stored.PROGRAM).write_text(world.origin.program, encoding="utf-8")
        stored.write_skills(folder, world.origin.skills)
    sync_tree(folder)
    _write_shared_files(pack, world)
    return stored.world_info(world, world_id)


def _write_shared_files(pack: Path, world: World) -> None:
    """Write a world's meshes and base map, unless the pack already has them."""
    for mesh in {item.asset.mesh for item in world.objects if item.asset.mesh}:
        path = stored.mesh_file(pack, mesh.id)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_file(path, mesh_bytes(mesh), shared=True)
    if base := stored.base_of(world):
        path = stored.base_file(pack, base.hash)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_file(path, json.dumps(with_checksum(stored.objects_to_data(world.imported))).encode(), shared=True)


def write_manifest(
    pack: Path, body: Body, infos: Sequence[stored.WorldInfo], missing: int = 0, *, sheet: bool = True
) -> None:
    """Write the manifest, which turns a folder of worlds into a pack.

    `missing` is the number of worlds still to be made. `sheet` also writes the contact sheet and the gallery page.
    """
    manifest = stored.Manifest(f"simgen-{stored.KIND}", stored.VERSION, __version__, body, tuple(infos), missing)
    write_json(pack / stored.MANIFEST, with_checksum(to_data(manifest, exclude=None if missing else {"missing"})))
    if sheet:
        opened = Pack(pack)
        write_file(pack / CONTACT_SHEET, encode_image(opened.render_sheet(), ".jpg"))
        write_file(pack / stored.GALLERY, gallery_page(opened).encode(errors="replace"))


def copy_world(source: Pack, index: int, pack: Path, world_id: str) -> stored.WorldInfo:
    """Copy a world by reading it and writing it again, so that nothing else in its folder comes along."""
    world = source[index]
    preview = source.preview(index)
    info = write_world(pack, world_id, world, preview.read_bytes() if is_intact_png(preview) else preview_png(world))
    free_space = stored.require_inside(source.path, preview.with_name(stored.FREE_SPACE))
    if free_space.is_file():
        write_file(stored.world_folder(pack, world_id) / stored.FREE_SPACE, free_space.read_bytes())
    return info


def copy_request_folders(source: Path, pack: Path) -> None:
    """Copy the journals, transcripts and pictures of a pack's job, and none of a user's files."""
    for path in (source / PRIVATE).glob("*/*"):
        name = path.relative_to(source).as_posix()
        if PACK.includes(name):
            (pack / name).parent.mkdir(parents=True, exist_ok=True)
            write_file(pack / name, stored.require_inside(source, path).read_bytes())


def replace_worlds(job: ResumableJob, remade: Mapping[int, tuple[World, bytes]]) -> None:
    """Replace some worlds of a job's finished pack. `remade` has each new world and its preview, by its index."""
    pack = Pack(job.output.path)
    with stage_folder(job.afresh().output, extends=True) as staging:
        infos = []
        for index, info in enumerate(pack.info):
            if index in remade:
                infos.append(write_world(staging, info.id, *remade[index]))
            else:
                infos.append(copy_world(pack, index, staging, info.id))
        copy_request_folders(pack.path, staging)
        record = pack.job
        if record is not None:
            write_job_record(staging, record)
        write_manifest(staging, pack.body, infos)
        write_file(staging / SETTINGS_DIGEST, job.digest.encode())


def drop_unfinished(pack: Path, finished: int) -> None:
    """Remove the partial files of an interrupted world. `finished` is the number of complete worlds before it."""
    shutil.rmtree(stored.world_folder(pack, f"{finished:04d}"), ignore_errors=True)
    for folder in stored.SHARED:
        for path in (pack / folder).glob(".*.partial"):
            path.unlink()
