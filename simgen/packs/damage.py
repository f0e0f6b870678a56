"""Finding the worlds of a pack that cannot be read, and going on without them."""

import logging
from collections.abc import Iterable

from simgen.errors import InputError
from simgen.files.checksums import file_checksum
from simgen.files.ownership import read_owned_record
from simgen.packs import format as stored
from simgen.packs.pack import Pack

_MOST_NAMED = 10
_log = logging.getLogger(__name__)


def damaged_worlds(pack: Pack, indices: Iterable[int] | None = None) -> dict[int, str]:
    """Why each world that cannot be read is refused, by its index. It looks at all worlds, or at the `indices`."""
    recorded = read_owned_record(pack.path) or {}

    def is_as_written(name: str) -> bool:
        path = pack.path / name
        return name in recorded and path.is_file() and file_checksum(path) in recorded[name]

    # Comparing checksums is far quicker than parsing, which is left for the files that have changed.
    shared = [name for name in recorded if name.partition("/")[0] in stored.SHARED]
    can_trust_record = all(map(is_as_written, [stored.MANIFEST, *shared]))
    damage = {}
    for index in range(len(pack)) if indices is None else indices:
        info = pack.info[index]
        if can_trust_record and is_as_written(f"worlds/{info.id}/{stored.WORLD}"):
            continue
        try:
            stored.read_world(pack.path, info, pack.body)
        except InputError as error:
            damage[index] = str(error)
    return damage


def intact_indices(pack: Pack, indices: Iterable[int] | None = None) -> list[int]:
    """The indices of all worlds, or those given, less the damaged ones. A warning names each that is left out."""
    wanted = list(range(len(pack)) if indices is None else indices)
    damage = damaged_worlds(pack, wanted)
    if not damage:
        return wanted
    first_cause = next(iter(damage.values()))
    if len(damage) == len(wanted):
        raise InputError(first_cause)
    ids = [pack.info[index].id for index in damage]
    named = ", ".join(ids[:_MOST_NAMED])
    if len(ids) > _MOST_NAMED:
        named += f" and {len(ids) - _MOST_NAMED:,} more"
    _log.warning(
        "Leaving out %d of %d worlds of %s as damaged: %s. %s Or remake what is damaged: repeat the command that wrote "
        "the pack, with --resume.",
        *(len(damage), len(wanted), pack.source, named, first_cause),
    )
    return [index for index in wanted if index not in damage]


def without_damaged(pack: Pack) -> Pack:
    """The same pack less its damaged worlds, which a warning names. The others keep their ids."""
    return pack.subset(intact_indices(pack))
