"""Making packs out of packs. Worlds are copied as they are, and the packs that they come from are never changed.

A damaged world is left out, with a warning.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from simgen.errors import InputError
from simgen.files.archives import zip_folder
from simgen.files.output import OutputFolder
from simgen.files.resuming import fingerprint
from simgen.files.single import stage_file
from simgen.files.staging import stage_folder
from simgen.files.writing import check_file_destination
from simgen.jobs.progress import Progress, no_progress
from simgen.packs import format as stored
from simgen.packs.damage import intact_indices
from simgen.packs.pack import Pack
from simgen.packs.writer import copy_world, write_manifest
from simgen.world.world import World

PackLike = Pack | str | os.PathLike[str]
Chosen = Sequence[tuple[Pack, int]]


def merge_packs(
    packs: Iterable[PackLike], out: str | os.PathLike[str], *, force: bool = False, progress: Progress = no_progress
) -> Pack:
    """Write one pack of the worlds of several, in their order. A repeat with the same episodes is left out."""
    if isinstance(packs, Pack | str | os.PathLike) or not (opened := [as_pack(pack) for pack in packs]):
        raise InputError("Give a list of one or more packs to merge.")
    for pack in opened:
        if pack.body != opened[0].body:
            raise InputError(
                f"{pack.source} is for {pack.body}, and {opened[0].source} for {opened[0].body}. "
                "Make both with the same --robot."
            )
    chosen = []
    seen = set()
    for pack in opened:
        for index in intact_indices(pack):
            # A world's hash leaves out the episodes that were sampled.
            episodes = frozenset((episode.start, episode.goal) for episode in pack[index].episodes)
            identity = (pack.info[index].hash, episodes)
            if identity not in seen:
                seen.add(identity)
                chosen.append((pack, index))
    return write_chosen(chosen, _output(opened, out, force), progress)


def filter_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    keep: Callable[[World], object] | Iterable[int],
    *,
    force: bool = False,
    progress: Progress = no_progress,
) -> Pack:
    """Write a pack of the worlds for which a function is true, or of those with some indices."""
    source = as_pack(pack)
    if callable(keep):
        indices = require_indices(source, [index for index in intact_indices(source) if keep(source[index])])
    else:
        indices = intact_indices(source, require_indices(source, keep))
    return write_chosen([(source, index) for index in indices], _output([source], out, force), progress)


def strip_pack(
    pack: PackLike, out: str | os.PathLike[str], *, force: bool = False, progress: Progress = no_progress
) -> Pack:
    """Write a copy to share: with the worlds, their requests and programs, and no transcripts or input pictures."""
    source = as_pack(pack)
    return write_chosen([(source, index) for index in intact_indices(source)], _output([source], out, force), progress)


def as_pack(pack: PackLike) -> Pack:
    return pack if isinstance(pack, Pack) else Pack(pack)


def fingerprints(pack: Pack, indices: Iterable[int]) -> list[str]:
    """Unlike the worlds' hashes, these cover their programs and their sampled episodes."""
    files = (stored.world_folder(pack.path, pack.info[index].id) / stored.WORLD for index in indices)
    return [fingerprint(stored.require_inside(pack.path, file)) for file in files]


def require_indices(pack: Pack, indices: Iterable[int]) -> list[int]:
    """Each once, in the order given."""
    if not (chosen := list(dict.fromkeys(indices))):
        raise InputError(f"None of the {len(pack):,} worlds of {pack.source} is chosen. Ask for less.")
    for index in chosen:
        if not (hasattr(index, "__index__") and 0 <= index < len(pack)):
            raise InputError(f"There is no world {index!r} in {pack.source}. Choose from 0 to {len(pack) - 1}.")
    return chosen


def write_chosen(chosen: Chosen, output: OutputFolder, progress: Progress) -> Pack:
    """A folder, or a zip file if the output is named as one."""
    target = output.path
    if target.suffix.lower() != ".zip":
        with stage_folder(output) as staging:
            copy_worlds(chosen, staging, progress)
        return Pack(target)
    if target.exists() and not _is_zipped_pack(target):
        raise InputError(
            f"{target} already exists and is not a pack, so even --force will not replace it. Choose another --out."
        )
    check_file_destination(target, output.force, "--out")
    with stage_file(target) as archive, tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        copy_worlds(chosen, Path(folder), progress)
        zip_folder(Path(folder), archive, target.stem)
    return Pack(target)


def _output(sources: Iterable[Pack], out: str | os.PathLike[str], force: bool) -> OutputFolder:
    require_separate(sources, Path(out))
    return OutputFolder(Path(out), stored.KIND, force)


def _is_zipped_pack(path: Path) -> bool:
    try:
        Pack(path)
    except InputError:
        return False
    return path.is_file()


def require_separate(sources: Iterable[Pack], out: Path) -> None:
    for source in (pack.source.resolve() for pack in sources):
        if source.is_relative_to(out.resolve()) or out.resolve().is_relative_to(source):
            raise InputError(f"{out} is, holds or lies within {source}, which is being read. Choose another --out.")


def copy_worlds(chosen: Chosen, folder: Path, progress: Progress) -> None:
    """Nothing else that lay in their packs comes along, such as the transcripts and input pictures of a job."""
    infos = []
    for number, (pack, index) in enumerate(chosen):
        infos.append(copy_world(pack, index, folder, f"{number:04d}"))
        progress("Copying worlds", number + 1, len(chosen), "")
    write_manifest(folder, chosen[0][0].body, infos)
