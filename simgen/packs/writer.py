"""Writing a pack, whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from simgen.errors import InputError
from simgen.files.reading import to_data
from simgen.files.writing import staged_folder, write_json
from simgen.packs import format as stored
from simgen.packs.carried import write_carried
from simgen.packs.pack import CONTACT_SHEET, Pack
from simgen.render.files import encoded
from simgen.render.preview import preview_png
from simgen.version import __version__
from simgen.world.meshes import mesh_bytes
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World


def write_pack(worlds: Iterable[World], out: str | os.PathLike[str], *, force: bool = False) -> Pack:
    """Save checked worlds as a pack, with a preview of each. `force` replaces a pack that is there."""
    return write_previewed(((world, preview_png(world)) for world in worlds), out, force)


def write_previewed(worlds: Iterable[tuple[World, bytes]], out: str | os.PathLike[str], force: bool) -> Pack:
    """The same for worlds that come with their PNG. `out` is checked before the first is asked for."""
    with staged_folder(Path(out), stored.KIND, stored.MANIFEST, force) as staging:
        infos, body = [], None
        for index, (world, preview) in enumerate(worlds):
            body = body or world.body
            if not world.report.ok:
                raise InputError(f"World {index} has not passed the checks, so it cannot go into a pack.")
            if world.body != body:
                raise InputError(f"World {index} is for {world.body}, and the pack is for {body}. Use two packs.")
            info = stored.describe(world, f"{index:04d}")
            folder = stored.world_folder(staging, info.id)
            folder.mkdir(parents=True)
            write_json(folder / stored.WORLD, stored.world_to_data(world), indent=None)
            (folder / stored.PREVIEW).write_bytes(preview)
            if isinstance(world.origin, ProgramOrigin):
                (folder / stored.PROGRAM).write_text(world.origin.program, encoding="utf-8")
                write_carried(folder, world.origin.skills)
            for mesh in {item.asset.mesh for item in world.objects if item.asset.mesh}:
                if not (path := stored.mesh_file(staging, mesh.id)).exists():
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(mesh_bytes(mesh))
            infos.append(info)
        if body is None:
            raise InputError("A pack needs at least one world.")
        manifest = stored.Manifest(f"simgen-{stored.KIND}", stored.VERSION, __version__, body, tuple(infos))
        write_json(staging / stored.MANIFEST, to_data(manifest))
        (staging / CONTACT_SHEET).write_bytes(encoded(Pack(staging).render_sheet(), ".jpg"))
    return Pack(out)
