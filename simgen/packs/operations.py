"""Making packs out of packs: merging, filtering, stripping and splitting.

Worlds are copied as they are, and the packs that they come from are never changed. A damaged world is left out, with a
warning. Nothing else in a source comes along, such as the transcripts and input pictures of its job.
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
from simgen.core.text import pluralize
from simgen.packs import format as stored
from simgen.packs.pack import Pack, WorldMetadata, intact_indices, read_all_metadata, without_damaged
from simgen.packs.writer import copy_world, write_manifest
from simgen.world.origin import ImportOrigin
from simgen.world.world import World

PackLike = Pack | str | os.PathLike[str]
_Selection = Sequence[tuple[Pack, int]]
"""Some worlds, each as its pack and its index."""

_SPLIT_KIND = "split"
_SPLIT_HEAD = "split.json"
_SPLIT_NAMES = ("train", "validation", "test")
_SPLIT_KEYS = ("world", "request", "map")


def merge_packs(
    packs: Iterable[PackLike], out: str | os.PathLike[str], *, force: bool = False, progress: Progress = no_progress
) -> Pack:
    """Write one pack of the worlds of several, in their order. Duplicates with the same episodes are left out.

    Args:
        packs: Packs for the same body, or their paths.
        out: The folder to write, or a file that ends in .zip.
        force: Whether to replace a pack that is there.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The new pack.

    Example:
        >>> import simgen
        >>> yard = simgen.Family("ground(6, 6)\\nplace('crate')")
        >>> packs = [simgen.build(yard, f"yard{seed}", seed=seed) for seed in (1, 2)]
        >>> len(simgen.merge_packs(packs, "both"))
        2
    """
    sources = [] if isinstance(packs, Pack | str | os.PathLike) else [as_pack(pack) for pack in packs]
    if not sources:
        raise InputError("Give a list of one or more packs to merge.")
    for pack in sources:
        if pack.body != sources[0].body:
            raise InputError(
                f"{pack.source} is for {pack.body}, and {sources[0].source} for {sources[0].body}. "
                "Make both with the same `body=`."
            )
    selection = []
    seen = set()
    for pack in sources:
        for index in intact_indices(pack):
            # A world's hash leaves out the episodes that were sampled.
            episodes = frozenset((episode.start, episode.goal) for episode in pack[index].episodes)
            identity = (pack.info[index].hash, episodes)
            if identity not in seen:
                seen.add(identity)
                selection.append((pack, index))
    require_separate(sources, Path(out))
    return _write_selection(selection, Path(out), force, progress)


def filter_pack(
    pack: PackLike,
    out: str | os.PathLike[str],
    keep: Callable[[World], object] | Iterable[int],
    *,
    force: bool = False,
    progress: Progress = no_progress,
) -> Pack:
    """Write a pack of some of a pack's worlds.

    Args:
        pack: A pack, or its path.
        out: The folder to write, or a file that ends in .zip.
        keep: A function that is true for the worlds to keep, or else their indices.
        force: Whether to replace a pack that is there.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The new pack.

    Raises:
        InputError: If no world is kept.

    Example:
        >>> import simgen
        >>> pack = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yards", count=3)
        >>> len(simgen.filter_pack(pack, "two", keep=[0, 2]))
        2
    """
    source = as_pack(pack)
    if callable(keep):
        indices = require_indices(source, [index for index in intact_indices(source) if keep(source[index])])
    else:
        indices = intact_indices(source, require_indices(source, keep))
    require_separate([source], Path(out))
    return _write_selection([(source, index) for index in indices], Path(out), force, progress)


def strip_pack(
    pack: PackLike, out: str | os.PathLike[str], *, force: bool = False, progress: Progress = no_progress
) -> Pack:
    """Write a copy to share: with the worlds, their requests and programs, and no transcripts or input pictures.

    Args:
        pack: A pack, or its path.
        out: The folder to write, or a file that ends in .zip.
        force: Whether to replace a pack that is there.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The new pack.

    Example:
        >>> import simgen
        >>> pack = simgen.generate("a 6 by 6 m yard with a crate", "yard")
        >>> print(simgen.strip_pack(pack, "yard.zip").job)
        None
    """
    source = as_pack(pack)
    return filter_pack(source, out, range(len(source)), force=force, progress=progress)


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
    """Split a pack into the packs `train`, `validation` and `test`, which have no world in common.

    Args:
        pack: A pack, or its path.
        out: The folder in which to write them.
        shares: Their relative sizes, which are matched as closely as possible. A share of 0 gives no pack.
        by: "world", or else "request" or "map" to also keep each request or imported map within one pack.
        seed: The seed of the shuffle.
        force: Whether to replace a split that is there.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The packs, by name.

    Example:
        >>> import simgen
        >>> pack = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yards", count=4)
        >>> {name: len(part) for name, part in simgen.split_pack(pack, "sets", (3, 0, 1)).items()}
        {'train': 3, 'test': 1}
    """
    require_whole("seed", seed, 0)
    if by not in _SPLIT_KEYS:
        raise InputError(unknown("way to split", by, _SPLIT_KEYS))
    if len(shares) != len(_SPLIT_NAMES) or not all(0 <= share < math.inf for share in shares) or not sum(shares):
        raise InputError(f"Give three shares, for {', '.join(_SPLIT_NAMES)}, such as 80,10,10. None may be below 0.")
    source = without_damaged(as_pack(pack))
    require_separate([source], Path(out))
    sizes = {name: share / sum(shares) * len(source) for name, share in zip(_SPLIT_NAMES, shares, strict=True) if share}
    groups = _inseparable_groups(source, by)
    if len(groups) < len(sizes):
        alternative = "" if by == "world" else ", or split by world"
        raise InputError(
            f"By {by}, {source.source} falls into {pluralize(len(groups), 'group')}, and {len(sizes)} sets "
            f"need one each. Add more, or give a share of 0{alternative}."
        )
    random_stream(seed, "split").shuffle(groups)
    parts = _assign_groups(groups, sizes)
    with stage_folder(OutputFolder(Path(out), _SPLIT_KIND, force=force)) as staging:
        for name, indices in parts.items():
            _copy_worlds([(source, index) for index in indices], staging / name, with_task_name(progress, name))
        ids = {name: [source.info[index].id for index in indices] for name, indices in parts.items()}
        head = {"format": f"simgen-{_SPLIT_KIND}", "version": 1, "by": by, "seed": seed, "worlds": ids}
        write_json(staging / _SPLIT_HEAD, head)
    return {name: Pack(Path(out) / name) for name in parts}


def as_pack(pack: PackLike) -> Pack:
    return pack if isinstance(pack, Pack) else Pack(pack)


def fingerprints(pack: Pack, indices: Iterable[int]) -> list[str]:
    """Return a fingerprint of each world's file. Unlike the world hash, it covers the program and sampled episodes."""
    files = (stored.world_folder(pack.path, pack.info[index].id) / stored.WORLD for index in indices)
    return [fingerprint(stored.require_inside(pack.path, file)) for file in files]


def require_indices(pack: Pack, indices: Iterable[int]) -> list[int]:
    """Return the indices without duplicates, in the order given. Raise if there are none, or any is out of range."""
    chosen = list(dict.fromkeys(indices))
    if not chosen:
        raise InputError(f"None of the {len(pack):,} worlds of {pack.source} is chosen. Ask for less.")
    for index in chosen:
        if not (hasattr(index, "__index__") and 0 <= index < len(pack)):
            raise InputError(f"There is no world {index!r} in {pack.source}. Choose from 0 to {len(pack) - 1}.")
    return chosen


def require_separate(sources: Iterable[Pack], out: Path) -> None:
    """Refuse an output that is, holds or lies within a pack that is being read."""
    for source in (pack.source.resolve() for pack in sources):
        if source.is_relative_to(out.resolve()) or out.resolve().is_relative_to(source):
            raise InputError(f"{out} is, holds or lies within {source}, which is being read. Choose another `out=`.")


def _write_selection(selection: _Selection, out: Path, force: bool, progress: Progress) -> Pack:
    """Write a folder, or a zip file if the output is named as one."""
    if out.suffix.lower() != ".zip":
        with stage_folder(OutputFolder(out, stored.KIND, force=force)) as staging:
            _copy_worlds(selection, staging, progress)
        return Pack(out)
    if out.exists() and not _is_zipped_pack(out):
        raise InputError(
            f"{out} already exists and is not a pack, so even `force=True` will not replace it. Choose another `out=`."
        )
    check_file_destination(out, force, "`out=`")
    with stage_file(out) as archive, tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        _copy_worlds(selection, Path(folder), progress)
        zip_folder(Path(folder), archive, out.stem)
    return Pack(out)


def _is_zipped_pack(path: Path) -> bool:
    try:
        Pack(path)
    except InputError:
        return False
    return path.is_file()


def _copy_worlds(selection: _Selection, folder: Path, progress: Progress) -> None:
    infos = []
    for number, (pack, index) in enumerate(selection):
        infos.append(copy_world(pack, index, folder, f"{number:04d}"))
        progress("Copying worlds", number + 1, len(selection), "")
    first_pack, _ = selection[0]
    write_manifest(folder, first_pack.body, infos)


def _inseparable_groups(pack: Pack, by: str) -> list[list[int]]:
    """Group the indices of the worlds that are joined by a chain of shared hashes, requests or maps."""
    # It is slow to import, and only a split needs it.
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(range(len(pack)))
    first_with_key: dict[object, int] = {}
    for index, world in enumerate(read_all_metadata(pack)):
        # One map may have been imported twice, with different episodes.
        is_imported = isinstance(world.origin, ImportOrigin)
        world_hash = replace(pack[index], episodes=()).hash if is_imported else world.info.hash
        for key in (world_hash, _shared_key(world, by)):
            if key is not None:
                joined.merge(first_with_key.setdefault(key, index), index)
    return sorted(sorted(group) for group in joined.subsets())


def _shared_key(world: WorldMetadata, by: str) -> object:
    """Return the key that groups a world with others in a split: its base map's hash, its request, or None."""
    origin = world.origin
    if by == "world" or isinstance(origin, ImportOrigin):
        return None
    if by == "map":
        return origin.base.hash if origin.base else None
    # An edited world goes with its first request, and a world with no request goes with its program.
    words = (origin.request or "").partition(". Then: ")[0].casefold().rstrip(". ").split()
    return "request", " ".join(words) or origin.program


def _assign_groups(groups: list[list[int]], sizes: dict[str, float]) -> dict[str, list[int]]:
    """Assign each group, largest first, to the set that is furthest below its target size.

    The last groups are reserved for any sets that are still empty.
    """
    parts: dict[str, list[int]] = {name: [] for name in sizes}
    for assigned, group in enumerate(sorted(groups, key=lambda group: -len(group))):
        empty = [name for name in parts if not parts[name]]
        choices = empty if len(empty) >= len(groups) - assigned else list(parts)
        neediest = max(choices, key=lambda name: sizes[name] - len(parts[name]))
        parts[neediest] += group
    return {name: sorted(indices) for name, indices in parts.items()}
