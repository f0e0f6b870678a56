"""Splitting a pack into sets for training, validation and testing that have nothing in common."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simgen.errors import InputError, require_whole, unknown
from simgen.files.output import OutputFolder
from simgen.files.staging import stage_folder
from simgen.files.writing import write_json
from simgen.jobs.progress import Progress, no_progress, with_task_name
from simgen.packs.damage import without_damaged
from simgen.packs.labels import WorldMetadata, read_all_metadata
from simgen.packs.pack import Pack
from simgen.packs.tools import PackLike, as_pack, copy_worlds, require_separate
from simgen.seeds import random_stream
from simgen.world.origin import ImportOrigin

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
