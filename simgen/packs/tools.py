"""Making packs out of packs. Worlds are copied as they are, and the packs that they come from are never changed."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from simgen.errors import InputError, SimgenError
from simgen.files.archives import zip_folder
from simgen.files.resuming import fingerprint
from simgen.files.staging import staged_folder
from simgen.files.writing import check_file_destination
from simgen.jobs.progress import Progress, silent
from simgen.packs import format as stored
from simgen.packs.pack import Pack
from simgen.packs.writer import write_manifest, write_world
from simgen.render.preview import preview_png
from simgen.world.world import World

PackLike = Pack | str | os.PathLike[str]
Chosen = Sequence[tuple[Pack, int]]


def merge_packs(
    packs: Iterable[PackLike], out: str | os.PathLike[str], *, force: bool = False, progress: Progress = silent
) -> Pack:
    """Write one pack of the worlds of several, in their order. A world that comes again is left out."""
    if isinstance(packs, Pack | str | os.PathLike) or not (opened := [as_pack(pack) for pack in packs]):
        raise InputError("Give a list of one or more packs to merge.")
    for pack in opened:
        if pack.body != opened[0].body:
            raise InputError(
                f"{pack.source} is for {pack.body}, and {opened[0].source} for {opened[0].body}. "
                "Make both with the same --robot."
            )
    first: dict[str, tuple[Pack, int]] = {}
    for pack in opened:
        for index, info in enumerate(pack.info):
            first.setdefault(info.hash, (pack, index))
    return write_chosen(list(first.values()), out, force, progress)


def filter_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    keep: Callable[[World], object] | Iterable[int],
    *,
    force: bool = False,
    progress: Progress = silent,
) -> Pack:
    """Write a pack of the worlds for which a function is true, or of those with some indices."""
    source = as_pack(pack)
    indices = [index for index, world in enumerate(source) if keep(world)] if callable(keep) else list(keep)
    return write_chosen([(source, index) for index in require_indices(source, indices)], out, force, progress)


def strip_pack(
    pack: PackLike, out: str | os.PathLike[str], *, force: bool = False, progress: Progress = silent
) -> Pack:
    """Write a copy to share: with the worlds, their requests and programs, and no transcripts or input pictures."""
    source = as_pack(pack)
    return write_chosen([(source, index) for index in range(len(source))], out, force, progress)


def as_pack(pack: PackLike) -> Pack:
    return pack if isinstance(pack, Pack) else Pack(pack)


def fingerprints(pack: Pack, indices: Iterable[int]) -> list[str]:
    """Unlike the worlds' hashes, these cover their programs and their sampled episodes."""
    files = (stored.world_folder(pack.path, pack.info[index].id) / stored.WORLD for index in indices)
    return [fingerprint(stored.inside(pack.path, file)) for file in files]


def require_indices(pack: Pack, indices: Iterable[int]) -> list[int]:
    """Each once, in the order given."""
    if not (chosen := list(dict.fromkeys(indices))):
        raise InputError(f"None of the {len(pack):,} worlds of {pack.source} is chosen. Ask for less.")
    for index in chosen:
        if not (hasattr(index, "__index__") and 0 <= index < len(pack)):
            raise InputError(f"There is no world {index!r} in {pack.source}. Choose from 0 to {len(pack) - 1}.")
    return chosen


def write_chosen(chosen: Chosen, out: str | os.PathLike[str], force: bool, progress: Progress) -> Pack:
    """A folder, or a zip file if `out` is named as one."""
    require_apart({pack for pack, _ in chosen}, target := Path(out))
    if target.suffix.lower() != ".zip":
        with staged_folder(target, stored.KIND, stored.MANIFEST, force) as staging:
            copy_worlds(chosen, staging, progress)
        return Pack(target)
    check_file_destination(target, force, "--out")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".simgen-", suffix=".partial", dir=target.parent) as scratch:
            copy_worlds(chosen, Path(scratch, "pack"), progress)
            zip_folder(Path(scratch, "pack"), Path(scratch, "pack.zip"), target.stem)
            Path(scratch, "pack.zip").replace(target)
    except OSError as error:
        raise SimgenError(f"Could not write {out}: {error.strerror or error}.") from error
    return Pack(target)


def require_apart(sources: Iterable[Pack], out: Path) -> None:
    for source in (pack.source.resolve() for pack in sources):
        if source.is_relative_to(out.resolve()) or out.resolve().is_relative_to(source):
            raise InputError(f"{out} is, holds or lies within {source}, which is being read. Choose another --out.")


def copy_worlds(chosen: Chosen, folder: Path, progress: Progress) -> None:
    """Each world is read and written again, so nothing else that lay in its pack comes along, such as its job."""
    infos = []
    for number, (pack, index) in enumerate(chosen):
        world, preview = pack[index], pack.preview(index)
        picture = preview.read_bytes() if preview.is_file() else preview_png(world)
        infos.append(write_world(folder, f"{number:04d}", world, picture))
        if (plan := stored.inside(pack.path, preview.with_name(stored.FREE_SPACE))).is_file():
            shutil.copyfile(plan, stored.world_folder(folder, infos[-1].id) / plan.name)
        progress("Copying worlds", number + 1, len(chosen), "")
    write_manifest(folder, chosen[0][0].body, infos)
