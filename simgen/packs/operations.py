"""Making packs out of packs. Worlds are copied as they are, and the packs that they come from are never changed.

A damaged world is left out, with a warning.

Splitting a pack into sets for training, validation and testing that have nothing in common.
"""

import math
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.files.archives import zip_folder
from simgen.core.files.journal import fingerprint
from simgen.core.files.output import OutputFolder, stage_file, stage_folder
from simgen.core.files.writers import check_file_destination, write_json
from simgen.core.parallel.progress import Progress, no_progress, with_task_name
from simgen.core.seeds import random_stream
from simgen.packs import format as stored
from simgen.packs.pack import Pack, WorldMetadata, intact_indices, read_all_metadata, without_damaged
from simgen.packs.writer import copy_world, write_manifest
from simgen.world.origin import ImportOrigin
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


SPLIT_KIND, SPLIT_HEAD = "split", "split.json"
PARTS = ("train", "validation", "test")

_WAYS = ("world", "request", "map")


def split_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    shares: Sequence[float] = (0.8, 0.1, 0.1),
    *,
    by: str = "world",
    seed: int = 0,
    force: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Pack]:
    """Write the packs `train`, `validation` and `test` in `out`, as near to their `shares` as can be.

    No world is in two of them, and with `by` "request" or "map", no request or imported map.
    A share of 0 gives no pack.
    """
    require_whole("seed", seed, 0)
    if by not in _WAYS:
        raise InputError(unknown("way to split", by, _WAYS))
    if len(shares) != len(PARTS) or not all(0 <= share < math.inf for share in shares) or not sum(shares):
        raise InputError(f"Give three shares, for {', '.join(PARTS)}, such as 80,10,10. None may be below 0.")
    source = without_damaged(as_pack(pack))
    require_separate([source], Path(out))
    wanted = {name: share / sum(shares) * len(source) for name, share in zip(PARTS, shares, strict=True) if share}
    if len(groups := _groups(source, by)) < len(wanted):
        raise InputError(
            f"By {by}, {source.source} falls into {len(groups)} group{'s' * (len(groups) > 1)}, and {len(wanted)} sets "
            f"need one each. Add more, or give a share of 0{', or split by world' * (by != 'world')}."
        )
    random_stream(seed, "split").shuffle(groups)
    parts: dict[str, list[int]] = {name: [] for name in wanted}
    # Large groups go first, each to the set that lacks most, but the last are kept for sets that are still empty.
    for done, group in enumerate(sorted(groups, key=lambda group: -len(group))):
        empty = [name for name in parts if not parts[name]]
        choices = empty if len(empty) >= len(groups) - done else parts
        parts[max(choices, key=lambda name: wanted[name] - len(parts[name]))] += group
    with stage_folder(OutputFolder(Path(out), SPLIT_KIND, force)) as staging:
        for name, indices in parts.items():
            copy_worlds([(source, index) for index in sorted(indices)], staging / name, with_task_name(progress, name))
        ids = {name: [source.info[index].id for index in sorted(indices)] for name, indices in parts.items()}
        write_json(
            staging / SPLIT_HEAD,
            {"format": f"simgen-{SPLIT_KIND}", "version": 1, "by": by, "seed": seed, "worlds": ids},
        )
    return {name: Pack(Path(out) / name) for name in parts}


def _groups(pack: Pack, by: str) -> list[list[int]]:
    """Worlds are in one group if a chain of shared hashes or keys joins them."""
    leaders: dict[object, object] = {}

    def leader(key: object) -> object:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key], key = leaders[above], above
        return key

    # One map may have been imported twice, with other episodes.
    found = read_all_metadata(pack)
    places = [
        replace(pack[n], episodes=()).hash if isinstance(each.origin, ImportOrigin) else each.info.hash
        for n, each in enumerate(found)
    ]
    for place, label in zip(places, found, strict=True):
        if (key := _key(label, by)) is not None:
            leaders[leader(place)] = leader(key)
    groups: dict[object, list[int]] = {}
    for index, place in enumerate(places):
        groups.setdefault(leader(place), []).append(index)
    return list(groups.values())


def _key(label: WorldMetadata, by: str) -> object:
    """What else ties a world to others. With no request that is its program, and an edit keeps the first request."""
    if by == "world" or isinstance(origin := label.origin, ImportOrigin):
        return None
    if by == "map":
        return origin.base.hash if origin.base else None
    words = (origin.request or "").partition(". Then: ")[0].casefold().rstrip(". ").split()
    return "request", " ".join(words) or origin.program
